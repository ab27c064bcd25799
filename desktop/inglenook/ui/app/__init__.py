"""Launch, the windows, their commands and the tray."""
