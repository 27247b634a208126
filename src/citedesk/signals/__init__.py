"""This package computes indicators, tone, the four scores and the rule.

Each is defined once, for one date or many.
"""
