"""Chats as things: opening, drafting, organising, searching and housekeeping."""
