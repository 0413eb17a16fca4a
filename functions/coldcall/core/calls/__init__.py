"""The pipeline that every call passes through, and the scope that it runs in."""
