"""What is known of each model, and of the room that there is for it."""
