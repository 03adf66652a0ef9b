"""`Tree`, its conversions from other libraries, and its rewrites."""
