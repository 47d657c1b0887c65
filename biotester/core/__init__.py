"""The interfaces, rules, counts and results that every evaluation shares. It imports nothing above it."""
