"""Facts, the evidence pack that roles read, and the checker that holds their words to it."""
