"""The algorithms: numpy and the standard library, with no prose and no I/O. A folder per chapter."""
