"""Span question answering, under the SQuAD 1.1, SQuAD 2.0 and MLQA rules."""
