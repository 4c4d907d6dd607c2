"""The parts of the lesson. Each module has a `start(given, forks)` that makes its run."""
