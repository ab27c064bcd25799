"""The sync server."""
