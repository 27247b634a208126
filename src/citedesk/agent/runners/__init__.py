"""Ways to work a turn through: our own loop, an explicit flow, or a vendor's SDK."""
