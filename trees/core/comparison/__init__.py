"""Any number of models side by side, counted on the same rows."""
