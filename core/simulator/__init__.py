"""Running the user's simulator."""
