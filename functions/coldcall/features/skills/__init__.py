"""Agent Skills, served as resources (SEP-2640)."""
