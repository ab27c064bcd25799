"""Where a message is written and its settings are chosen."""
