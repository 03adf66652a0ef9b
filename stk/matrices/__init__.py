"""A Gram matrix in blocks: on disk, as nearest neighbours, or lazy."""
