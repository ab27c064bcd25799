"""Private, offline chat with local models through Ollama."""

__version__ = "0.1.0"
