"""This package runs the direct agent and the vendors' loops under one gate, caps, check and journal."""
