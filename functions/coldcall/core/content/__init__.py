"""Content blocks, and how a function's values become them."""
