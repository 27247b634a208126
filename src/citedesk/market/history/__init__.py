"""This package joins all the downloads of a stock's prices into one history.

A download is one file's bars for one stock. `series` groups the downloads that are on one scale, `scales`
works out how each group relates to the prices that traded, `links` chains the returns from day to day, and
`build` makes the store's table of prices from all that.
"""
