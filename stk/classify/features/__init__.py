"""The kernels of the question classifier's sum. A feature is a module here, and a line in `table`."""
