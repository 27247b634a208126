"""One registry of tools, the gate that every call passes, and MCP on both sides."""
