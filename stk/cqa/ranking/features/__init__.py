"""The groups of features of a pair of questions. A new group is a file here, and a line in `table`."""
