"""The pane beside the chat, which shows a source, a picture or a recording."""
