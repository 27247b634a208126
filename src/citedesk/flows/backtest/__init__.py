"""This package runs backtests, with or without a real model, here or on a cluster."""
