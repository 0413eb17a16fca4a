"""Between Python's types and JSON: schemas, validation, conversion and encoding."""
