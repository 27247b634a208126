"""This package reads and writes numbers, dates and words, in English and Spanish."""
