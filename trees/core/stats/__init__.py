"""Figures of counted rows. Each is defined here once."""
