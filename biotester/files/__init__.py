"""Reading users' files: text, archives, JSON and tables."""
