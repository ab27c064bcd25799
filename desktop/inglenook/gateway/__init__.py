"""Ollama: its process, its models and the queue in front of them."""
