"""The model page, and its views."""
