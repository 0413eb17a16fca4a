"""A file from the user: fetched from the client's URL, or sent on a page."""
