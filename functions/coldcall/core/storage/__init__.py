"""The table and the queue."""
