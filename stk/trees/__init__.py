"""Trees: reading and writing, conversions, rewrites, and the compiled index."""
