"""Setting up the simulator."""
