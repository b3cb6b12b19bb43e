"""Several kinds of model on the same folds."""
