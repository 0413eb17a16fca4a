"""The tokens with which tools act as their user at another service."""
