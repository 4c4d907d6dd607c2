"""One sentence under each metric: its steps, its pictures and the origin of its numbers."""
