"""Routing forum questions by topic."""
