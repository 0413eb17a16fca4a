"""What a user has: stored values and shared files, and the keys that keep them apart."""
