"""Whole definitions made from a seed, and the properties that every one of them must have.

To cover an addition to the language, add a row to the table in declarations.py, expressions.py or
statements.py.
"""

from fuzz.definitions.generator import Case, generate

__all__ = ["Case", "generate"]
