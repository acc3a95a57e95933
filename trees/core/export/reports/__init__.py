"""Models as tables to read."""
