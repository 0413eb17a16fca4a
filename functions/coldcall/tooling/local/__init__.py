"""Runs a project on this machine as Lambda would: in worker processes."""
