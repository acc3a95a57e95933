"""Fitted things, a folder for each kind, and the protocol that they share."""
