"""The engine and the project file: no Qt, and no knowledge of any particular plugin."""
