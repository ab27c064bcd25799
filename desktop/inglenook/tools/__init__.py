"""What a model may call. A new tool is one file here, and one line in built_in.py."""
