"""A module for each file format, and the table that picks one."""
