"""The compiled loops of binning."""
