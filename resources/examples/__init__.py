"""Example studies, each with the simulator that made its runs."""
