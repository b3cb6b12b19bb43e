"""A study as steps, and the file that keeps them."""
