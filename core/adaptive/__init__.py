"""Letting a model choose the next runs."""
