"""Finding, refitting and judging scorecards."""
