"""All that the build decided, as typed values, and the file that holds them."""
