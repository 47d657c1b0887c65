"""Subject, predicate and object, with or without a score: what links and ontology both read."""
