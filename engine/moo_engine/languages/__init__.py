"""The languages. Each has one `Language` record, in its module `language`, and is imported when a world needs it."""

from __future__ import annotations

from typing import Any

from moo_engine.languages.cool.registration import COOL
from moo_engine.world.language import LANGUAGES, Language, Registration


def _lambdamoo() -> Language[Any]:
    from moo_engine.languages.lambdamoo.language import LANGUAGE

    return LANGUAGE


def _toaststunt() -> Language[Any]:
    from moo_engine.languages.toaststunt.language import LANGUAGE

    return LANGUAGE


def register() -> None:
    LANGUAGES.update(lambdamoo=Registration(_lambdamoo), toaststunt=Registration(_toaststunt), cool=COOL)
