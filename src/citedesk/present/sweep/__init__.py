"""This package shows a sweep: its table, its sentences, its heat maps and its page."""
