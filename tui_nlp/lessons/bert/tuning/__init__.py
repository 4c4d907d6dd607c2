"""Learning a task from a few labels: with a pre-trained model, and without."""
