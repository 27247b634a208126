"""This package tries a grid of settings on one panel, and judges the best of them."""
