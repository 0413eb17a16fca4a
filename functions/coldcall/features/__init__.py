"""What a project may use. Each folder wires itself in, and is imported by its first use."""
