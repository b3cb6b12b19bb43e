"""One model for all the columns of a curve or a map."""
