"""One call to a model: its place in the queue, its request and its reply."""
