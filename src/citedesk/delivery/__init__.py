"""This package brings a message to an address. It is the only one that reads an address or imports Apprise."""
