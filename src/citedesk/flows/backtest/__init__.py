"""Backtests: their settings, a real model's part in them, and clusters."""
