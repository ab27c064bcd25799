"""A question's five steps. turn.py runs them."""
