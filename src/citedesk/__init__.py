"""citedesk is an AI research desk for stocks that cites every figure and cannot see past its date.

The names in `__init__.pyi` are the whole public API. They load on first use, which keeps the CLI quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
