"""A schedule fetches, writes a digest with its notes, scores past calls and delivers, on an exchange's calendar."""
