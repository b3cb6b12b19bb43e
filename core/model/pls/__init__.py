"""PLS regression on the terms of a basis, or on splines."""
