"""The web app serves pages and a JSON API, over the same workspace as the command line."""
