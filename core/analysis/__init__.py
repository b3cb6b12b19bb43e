"""Answers from a fitted model."""
