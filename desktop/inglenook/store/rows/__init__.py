"""Each kind of row, read and written."""
