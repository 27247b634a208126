"""This package shows a backtest: its tables, its charts and its tear sheet."""
