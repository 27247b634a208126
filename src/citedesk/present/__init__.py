"""Markdown, HTML and charts, made from records alone."""
