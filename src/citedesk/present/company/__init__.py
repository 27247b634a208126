"""These modules lay out a company's page: its chart, its tables and its wording."""
