"""Maze trials."""
