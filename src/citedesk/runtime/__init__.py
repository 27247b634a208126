"""What every flow runs on: the settings, the workspace's parts, the models, the `Run` and approval."""
