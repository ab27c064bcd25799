"""Pictures and recordings, turned into what models can take."""
