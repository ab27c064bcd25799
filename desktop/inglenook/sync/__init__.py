"""Sync between a person's computers: the client, and the server that it talks to."""
