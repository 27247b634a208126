"""This package learns the signals' weights walk-forward, and trades on them where that covers the cost."""
