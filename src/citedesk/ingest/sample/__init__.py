"""A seeded, made-up market whose truth is known."""

from citedesk.ingest.sample.market import write_sample

__all__ = ["write_sample"]
