"""One index of words and vectors, and finding passages with it."""
