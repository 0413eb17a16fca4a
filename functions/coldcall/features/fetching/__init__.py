"""The one way to reach an address that a client has named."""
