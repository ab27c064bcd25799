"""What travels: its shapes, its versions, and how two copies merge."""
