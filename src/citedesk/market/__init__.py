"""This package holds the table schemas, the store, company identity, calendars and the `AsOf` view."""
