"""The parts of the lesson. Each is a run with a picture of its own, over the same model."""
