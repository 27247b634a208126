"""This package sets a report as a PDF. It turns the report into plain data, which one Typst template draws."""
