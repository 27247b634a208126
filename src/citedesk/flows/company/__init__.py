"""These modules describe companies on a date. They call no model, leave no run and never rank the universe."""
