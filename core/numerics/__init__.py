"""Linear algebra, threads and minimisation, with no statistics in them."""
