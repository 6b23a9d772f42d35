"""Worlds in files: text dumps and source trees."""

from moo_engine.formats.files import FormatError
from moo_engine.formats.worlds import DEFAULT_WORLD, convert, load, save

__all__ = ["DEFAULT_WORLD", "FormatError", "convert", "load", "save"]
