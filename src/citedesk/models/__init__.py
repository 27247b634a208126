"""This package has one interface over every model, and the caller that charges each call to a budget."""
