"""Text to trees, and the cache of the results."""
