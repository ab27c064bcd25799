"""Planned answers: a request is split into steps, and each goes to the cheapest able model."""
