"""Clients that one process keeps from call to call."""
