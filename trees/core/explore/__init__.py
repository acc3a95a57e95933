"""What is in a table, before any model: its columns one by one, against the target, and in pairs."""
