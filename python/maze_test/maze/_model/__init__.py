"""A maze, its pieces and a walk through it, as Python objects over the core."""
