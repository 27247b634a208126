"""This package computes the facts, and gathers the evidence pack that roles read."""
