"""Files in, checked rows out, and their merge into the store."""
