"""The web app: pages and a JSON API, over the same workspace and templates as the command line."""
