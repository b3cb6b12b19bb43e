"""Surrogate models, and their validation."""
