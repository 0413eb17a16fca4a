"""The page on which a person signs in, answers a question, or connects an account."""
