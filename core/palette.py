"""Okabe and Ito's colours, which colour-blind users can tell apart, on either background."""

BLUE = "#2b8acb"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
GREY = "#8a9099"
SERIES = (BLUE, ORANGE, GREEN, "#cc79a7", RED, "#56b4e9", GREY)
