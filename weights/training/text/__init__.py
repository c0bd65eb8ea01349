"""Training of the text finder and the text reader; weights/text.md has the commands."""
