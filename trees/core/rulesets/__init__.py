"""Measuring rules, and finding better ones than a tree's leaves."""
