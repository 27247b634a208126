"""This package makes the tables of a research note, as data in which every figure can be cited and recomputed."""
