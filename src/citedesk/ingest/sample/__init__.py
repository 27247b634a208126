"""This package makes a seeded, made-up market whose true effects are known."""

from citedesk.ingest.sample.market import write_sample

__all__ = ["write_sample"]
