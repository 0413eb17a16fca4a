"""What every deployed function has. It imports no feature."""
