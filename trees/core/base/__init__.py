"""What everything else stands on: errors, translation, settings, threads and how a figure is written."""
