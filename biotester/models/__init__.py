"""Modern models as classifiers."""
