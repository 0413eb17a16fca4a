"""The endpoint as its own authorization server. People log in at a provider."""
