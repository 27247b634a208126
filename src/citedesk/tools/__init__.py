"""This package has the registry of tools, the gate that every call passes, and MCP's server and client."""
