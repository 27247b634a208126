"""This package reads files and vendors' replies, checks their rows, and merges them into the store."""
