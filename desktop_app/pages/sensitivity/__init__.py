"""The sensitivity page."""
