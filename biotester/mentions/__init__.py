"""What tags and spans share: matching, the kinds of errors, SemEval's scores, and renaming types."""
