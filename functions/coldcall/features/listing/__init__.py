"""Lists that differ from one caller to the next, by more than the access rules."""
