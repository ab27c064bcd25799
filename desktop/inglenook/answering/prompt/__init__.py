"""Step 3: build the prompt, within its budget."""
