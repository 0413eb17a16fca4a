"""Time limits, and values that age, on a machine that is frozen between requests."""
