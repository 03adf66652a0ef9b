"""Builds the models in resources/parser. Run `python -m scripts.bundled_parser --help`."""
