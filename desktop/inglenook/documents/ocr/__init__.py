"""The text of scans and pictures: making it once, and keeping it with each word's place."""
