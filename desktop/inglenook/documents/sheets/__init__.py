"""Spreadsheets. They are read here, since anydoc takes 1 GB for 100,000 rows."""
