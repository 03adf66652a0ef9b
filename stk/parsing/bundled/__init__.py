"""The default parser. It runs the networks that spaCy and stanza trained, and imports neither library, nor torch."""
