"""Predicted ontology classes, scored as in CAFA: Fmax and Smin."""
