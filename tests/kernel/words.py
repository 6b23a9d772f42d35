"""Writes the words that the extension's editor knows, from the engine's own lists:

python -m tests.kernel.words
"""

import json
from pathlib import Path

from moo_engine.languages.cool.workbench import nesting
from moo_engine.syntax import lexer, line_forms, rules, scan

PATH = Path(__file__).parents[2] / "kernel" / "extension" / "src" / "words.json"


def text():
    blocks = {**scan.OPENERS, **{word: end for word, end in nesting._CLOSERS.items() if word.isalpha()}}
    declarations = lexer._DECLARATIONS | lexer._COOL_WORDS
    closers = {word for word in (*blocks.values(), *declarations) if word.startswith("end")}
    lists = {
        "openers": blocks.keys() - declarations,
        "clauses": scan.CLAUSES,
        "closers": closers,
        "keywords": rules.KEYWORDS - blocks.keys() - scan.CLAUSES - closers,
        "declarations": declarations - closers,
        "declaringOpeners": {word for word in declarations if f"end{word}" in closers},
        "preset": {*lexer.PRESET_VARIABLES} | {"me", "here"},
        "constants": lexer._CONSTANTS | {"true", "false"},
    }
    forms = {
        "magic": line_forms.MAGIC,
        "namedLine": line_forms.NAMED_LINE,
        "ownLine": line_forms.OWN_LINE,
        "expectation": line_forms.EXPECTATION,
        "programCommand": line_forms.PROGRAM_COMMAND,
    }
    known = {name: sorted(words) for name, words in lists.items()}
    return json.dumps({**known, "lines": {name: form.pattern for name, form in forms.items()}}, indent=2) + "\n"


if __name__ == "__main__":
    PATH.write_text(text())
