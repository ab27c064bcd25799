"""The list of chats and Spaces, and the state of the gateway."""
