"""Step 1: understand the question."""
