"""A model as source code that runs without surrolab, and a project as a script."""
