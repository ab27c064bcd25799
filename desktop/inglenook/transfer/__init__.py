"""Chats in and out: other programs' exports, Markdown, and full backups."""
