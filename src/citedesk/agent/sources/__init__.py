"""This package turns what came up in a conversation into sources that the checker can read."""
