// The page of a cross or a rule.
import "../edits.js";
import "./stability.js";
