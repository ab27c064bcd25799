"""A table from many files. The model reads one file at a time, and code does the rest."""
