"""Anafora XML: evaluation, with temporal closure, and validation."""
