"""A turn from start to end."""
