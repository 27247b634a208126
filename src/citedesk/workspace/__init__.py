"""This package is the public facade. It parses nothing and decides nothing: each method hands over to a flow."""
