"""Models of an output that draw on other runs: of related outputs, or of a coarser code."""
