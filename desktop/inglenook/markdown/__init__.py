"""Markdown turned into pieces that are ready to draw. Runs on a worker, without Qt."""
