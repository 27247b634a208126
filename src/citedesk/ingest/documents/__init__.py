"""This package imports long texts: it tells them from tables, finds their company and date, and stages them."""
