"""This package has a reader for each kind of table.

Each takes a `TableParser` and returns rows for the store's tables.
"""

from collections.abc import Callable

import polars as pl

from citedesk.ingest.kinds import actions, insiders, macro, prices, reference, statements, texts
from citedesk.ingest.table_parser import TableParser

READERS: dict[str, Callable[[TableParser], dict[str, pl.DataFrame]]] = {
    "prices": prices.read_prices,
    "actions": actions.read_actions,
    "features": prices.read_features,
    "news": texts.read_news,
    "posts": texts.read_posts,
    "statements": statements.read_statements,
    "segments": statements.read_statements,
    "insiders": insiders.read_insiders,
    "macro": macro.read_macro,
    "companies": reference.read_companies,
    "symbols": reference.read_symbols,
    "lexicon": reference.read_lexicon,
}
