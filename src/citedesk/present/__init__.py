"""This package makes Markdown, HTML and charts from records alone."""
