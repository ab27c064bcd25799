"""Builds the app that needs no Python, and the packages that install it."""

from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SUMMARY = "Private, offline chat with local models"
