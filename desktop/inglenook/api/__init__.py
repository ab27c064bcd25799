"""The local HTTP API. It runs the same turns, through the same queue, as the window."""
