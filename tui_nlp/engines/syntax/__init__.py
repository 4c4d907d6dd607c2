"""Algorithms over the structure of a sentence."""
