"""Text documents and slides. Each reader writes into the file what anydoc would lose of it."""
