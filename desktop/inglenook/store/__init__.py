"""What is kept on disk: the database, attachments and settings."""
