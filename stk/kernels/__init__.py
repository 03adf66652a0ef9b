"""The public kernels, their combinations, and their bridges to scikit-learn."""
