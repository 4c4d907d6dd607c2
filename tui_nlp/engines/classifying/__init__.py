"""Classifying texts: their features, naive Bayes and logistic regression."""
