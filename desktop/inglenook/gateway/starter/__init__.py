"""Three tiny real models, built from their Hugging Face weights, to try the app with."""
