"""What is known of COOL before it is imported."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from moo_engine.syntax.magics import Magic
from moo_engine.world.language import Language, Registration

_METHOD = r"(?im)^[ \t]*(?:blocked[ \t]+)?method\b(?!.*\bowner:)"  # mooR's methods have owners.
_OTHER_SIGNS = r"(?im)^[ \t]*(?:parents\s+[#$\w]|%world\s.*\bcool\b)"


def _language() -> Language[Any]:
    from moo_engine.languages.cool.language import LANGUAGE

    return LANGUAGE


def _claims(text: str) -> bool:
    return bool(("endmethod" in text.lower() and re.search(_METHOD, text)) or re.search(_OTHER_SIGNS, text))


def _magics() -> Mapping[str, Magic]:
    from moo_engine.languages.cool.workbench.link_magics import MAGICS

    return MAGICS


COOL = Registration(_language, (".cool",), _claims, _magics)
