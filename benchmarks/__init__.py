"""Speed and accuracy benchmarks. docs/benchmarks.md has their commands and results."""
