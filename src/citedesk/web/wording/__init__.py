"""These modules say what went wrong in the reader's language and the app's terms."""
