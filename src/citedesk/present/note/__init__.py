"""This package composes the research note from a run's evidence and checked prose. It reads no store."""
