"""File readers. Each turns one format into a `Grid` of numbers or a table of text."""

from .delimited import read_matrix, read_table
from .grid import Grid

__all__ = ["Grid", "read_matrix", "read_table"]
