"""Table schemas, the store, company identity, calendars and the `AsOf` view."""
