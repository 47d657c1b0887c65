"""The interfaces, results, errors and file handling that every evaluation shares."""
