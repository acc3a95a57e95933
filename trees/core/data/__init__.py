"""Tables, their roles and samples, and conditions on their columns."""
