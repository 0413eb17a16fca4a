"""Background tasks: their records, what a caller can do with one, and the worker."""
