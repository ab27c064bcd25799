"""Reading documents. A new format is one module, and one line in `readers.py`."""
