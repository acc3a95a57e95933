"""Fitting, pruning, editing and explaining trees."""
