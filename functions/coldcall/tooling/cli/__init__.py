"""The coldcall command. Never deployed."""
