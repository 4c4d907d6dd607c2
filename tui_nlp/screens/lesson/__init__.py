"""The lesson screen, and the pages that look closer at its run."""
