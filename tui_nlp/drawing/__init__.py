"""A view becomes lines of styled cells, for the screens and for text export."""
