"""This package shows records in a notebook."""
