"""What the files of every kind of model have in common."""
