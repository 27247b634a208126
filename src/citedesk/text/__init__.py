"""Reading and writing numbers, dates and words, in English and Spanish."""
