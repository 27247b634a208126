"""Speed, size and accuracy, each beside its target. `make bench`, or `make bench ONLY=desk`."""
