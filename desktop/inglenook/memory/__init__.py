"""What is remembered across chats."""
