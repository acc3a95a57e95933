"""Making a grown tree smaller. Each method marks the splits to keep."""
