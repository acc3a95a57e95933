"""Models as programs: SQL, SAS, Python and PMML."""
