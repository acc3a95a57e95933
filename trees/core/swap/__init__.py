"""Swap sets: where a challenger decides otherwise than a champion, and what that is worth."""
