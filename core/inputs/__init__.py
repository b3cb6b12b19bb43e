"""What the inputs may be: the study file, their laws, and the ties between them."""
