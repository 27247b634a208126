"""This package cuts long texts, such as filings and transcripts, into passages, and ranks passages for a query."""
