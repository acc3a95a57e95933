"""Models as programs: SQL, Python and PMML."""
