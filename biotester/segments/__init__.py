"""Segments induced from B, I and O tags, and example-by-example labels."""
