"""Every flow runs on this package: the settings, the workspace's parts, the models, the `Run` and approval."""
