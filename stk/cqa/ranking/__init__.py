"""Scoring how well a forum's question matches a new one."""
