"""Markdown turned into pieces that are ready to draw, edit or export. It blocks."""
