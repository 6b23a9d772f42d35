"""Worlds in files: text dumps, source trees and stores. `catalogue` lists the formats."""

from moo_engine.formats.files import FormatError
from moo_engine.formats.worlds import DEFAULT_WORLD, convert, full_name, is_store, load, save

__all__ = ["DEFAULT_WORLD", "FormatError", "convert", "full_name", "is_store", "load", "save"]
