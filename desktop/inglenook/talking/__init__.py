"""A spoken conversation: hearing, and taking turns. The devices and the voice are in ui/."""
