"""This package imports files that were uploaded, and asks what they leave open."""
