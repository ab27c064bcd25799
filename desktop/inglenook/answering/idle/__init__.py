"""Work for the lulls: titles, descriptions, summaries and reading ahead."""
