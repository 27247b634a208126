"""The direct agent, and the vendors' loops under the same gate, caps, check and journal."""
