"""This package holds the JSON API, with one module for each area. `/openapi.json` describes it."""
