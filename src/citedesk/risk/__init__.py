"""This package turns decisions into weights within limits. It is deterministic, and no model can reach it."""
