"""The parts of a chat pane that only draw."""
