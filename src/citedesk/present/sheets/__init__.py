"""This package writes a report's tables and figures as a workbook or as CSV."""
