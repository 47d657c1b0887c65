"""A module for each command that has more to it than an evaluation's `score_files`."""
