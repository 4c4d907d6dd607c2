"""Scoring what a system wrote."""
