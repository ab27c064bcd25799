"""Getting Ollama and models."""
