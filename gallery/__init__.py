"""The pictures in assets/, taken of the real app on a pseudo-terminal. `make gallery` takes them again."""
