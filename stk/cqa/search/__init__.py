"""Finding similar questions in a forum's archive."""
