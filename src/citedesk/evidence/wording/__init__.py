"""This package reads what a text says of each amount of money: what it measures, whose it is, and for when."""
