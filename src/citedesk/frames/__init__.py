"""This package gives the market's data, and the history of its scores and factors, as polars frames."""
