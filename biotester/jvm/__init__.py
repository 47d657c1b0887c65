"""Java classes as Classifiers and Parsers. Only this package imports JPype, and only when Java is needed."""
