"""Meaning: word vectors, and how they are learned and tested."""
