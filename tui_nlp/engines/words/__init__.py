"""Words and counts."""
