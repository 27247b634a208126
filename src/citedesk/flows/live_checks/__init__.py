"""`doctor --live` tries the real models, sources and servers, and reports so that the report can be shared."""
