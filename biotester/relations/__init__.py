"""Binary relations between entities in a sentence: the scorer, and the annotator that makes its ground truth."""
