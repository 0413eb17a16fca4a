"""What a tool's author imports."""
