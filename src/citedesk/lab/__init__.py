"""This package runs backtests, and computes the statistics that say how much to believe them."""
