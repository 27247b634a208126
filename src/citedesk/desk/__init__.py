"""This module holds the roles, the writers who play them, and the graph that runs them."""
