"""How good a model is, and whether it holds on other rows."""
