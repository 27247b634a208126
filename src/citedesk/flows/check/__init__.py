"""`check` holds any text's figures to other texts, to the store, or to both."""
