"""The vectors for a search by meaning."""
