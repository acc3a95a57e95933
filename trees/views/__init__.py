"""Pages. Each module lists its own URLs."""
