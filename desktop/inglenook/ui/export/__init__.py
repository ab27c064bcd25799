"""A chat, an answer or a text as PDF, Word or one HTML file, or on paper."""
