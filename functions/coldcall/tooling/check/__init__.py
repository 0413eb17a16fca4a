"""What `coldcall check` says beyond the build's own errors."""
