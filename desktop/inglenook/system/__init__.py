"""What each desktop does in its own way."""
