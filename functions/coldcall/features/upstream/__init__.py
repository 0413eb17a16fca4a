"""Reaches another HTTP service and signs in to it, for `openapi()` and `mount(url=)`."""
