"""A text to work on, in the side pane."""
