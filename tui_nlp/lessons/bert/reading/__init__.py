"""One text through the whole model."""
