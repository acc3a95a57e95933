"""The child processes of Verify. They start at once, as they import nothing else of ours."""
