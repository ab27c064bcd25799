"""The settings that each thread remembers, and the choice of a model."""
