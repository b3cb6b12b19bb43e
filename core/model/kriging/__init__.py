"""Kriging. docs/kriging.md gives the formulas and the notation."""
