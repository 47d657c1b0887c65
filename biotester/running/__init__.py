"""Running plug-ins: loading by name, testers, jobs and worker processes."""
