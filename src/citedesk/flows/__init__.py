"""This package has one module for each thing that a user runs.

Those that leave a run in the journal are in `registry`.
"""
