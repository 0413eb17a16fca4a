"""Compiles OpenAPI documents into tools."""
