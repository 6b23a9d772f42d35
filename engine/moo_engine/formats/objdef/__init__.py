"""Source trees, in mooR's object definition format."""

from moo_engine.formats.objdef.definitions import ObjdefError, ObjectDefinition, PropertyDefinition, VerbDefinition
from moo_engine.formats.objdef.parser import is_objdef, parse_body, parse_objects

__all__ = [
    "ObjdefError",
    "ObjectDefinition",
    "PropertyDefinition",
    "VerbDefinition",
    "is_objdef",
    "parse_body",
    "parse_objects",
]
