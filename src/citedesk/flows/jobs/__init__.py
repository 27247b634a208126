"""A job is work that is recorded before it starts, goes on after a restart, and can be stopped."""
