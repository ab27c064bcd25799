"""Finding an Ollama to talk to, or running one."""
