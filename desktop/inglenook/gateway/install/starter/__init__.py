"""Tiny real models, built from their Hugging Face weights, to try the app with."""
