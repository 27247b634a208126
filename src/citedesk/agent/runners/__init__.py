"""A runner works a turn through to an answer, with our own loop or with a vendor's SDK."""
