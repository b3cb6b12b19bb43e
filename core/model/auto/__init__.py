"""Auto: many kriging models are tried, and the best are combined."""
