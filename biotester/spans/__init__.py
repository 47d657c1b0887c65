"""Spans by their offsets: nested mentions, concepts, relations and generated entities."""
