"""A study as a document for colleagues."""
