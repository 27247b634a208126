"""The public API, its settings, and the wiring of the layers beneath."""
