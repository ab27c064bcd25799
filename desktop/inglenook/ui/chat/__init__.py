"""The pane that shows one chat, and what it does."""
