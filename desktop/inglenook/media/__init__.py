"""What people attach, turned into what models can take."""
