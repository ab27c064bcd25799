"""Spaces, their files, and keeping those indexed."""
