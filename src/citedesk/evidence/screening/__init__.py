"""This package filters and sorts stocks by their facts, and works out only the facts that it needs."""
