"""The routes that visitors use."""
