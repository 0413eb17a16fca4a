"""A function that asks a question runs again with the answer. Each run is a round."""
