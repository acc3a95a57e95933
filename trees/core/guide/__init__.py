"""Accurate models that nobody can read, whose scores steer those that people can."""
