"""Asks a mounted server what it has, and makes the entries."""
