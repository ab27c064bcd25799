"""The messages of a thread, of which only those in view are built."""
