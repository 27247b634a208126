"""These modules do what both the pages and the JSON API need, one area to a module."""
