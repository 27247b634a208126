"""These are the mock model's prices, and what one of its calls costs at them."""

PRICES = {"compat:mock": {"input": 2, "output": 10, "cache_read": 1}}
CALL_COST = (800 * 2 + 200 * 1 + 100 * 10) / 1e6
