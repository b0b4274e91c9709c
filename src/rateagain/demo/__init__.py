"""A generated collection with simulated visitors."""
