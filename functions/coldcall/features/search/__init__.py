"""Finds tools by a query. The build makes the index, and no model runs in a request."""
