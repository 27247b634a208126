"""This module holds the pages' routes. Each reads through the service, and names a template."""
