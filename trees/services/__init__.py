"""Everything that changes stored data. Callers check access first."""
