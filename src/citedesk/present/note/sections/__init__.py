"""Each module here writes one or more sections of the note."""
