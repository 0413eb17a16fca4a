"""Runs the project's own functions."""
