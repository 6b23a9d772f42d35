"""mooR's spelling of verbs, to and from ours. Every line keeps its number.

What has no plain equivalent is left as it is, and `features` names it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from moo_engine.syntax.rules import KEYWORDS, Syntax
from moo_engine.syntax.strings import OPEN_STRING, STRING
from moo_engine.values.literals import quote

HEADING = "// Written for mooR."

_TYPES = ("INT", "NUM", "FLOAT", "STR", "ERR", "OBJ", "LIST", "MAP", "BOOL")
_CODES = {"MAP": 10, "BOOL": 14, "FLYWEIGHT": 15, "SYM": 16, "BINARY": 17, "LAMBDA": 18}  # No value here has the last.
_TYPE = rf"TYPE_(?:{'|'.join([*_TYPES, *_CODES])})\b"
_FOREIGN_CODES = {"ANON": "12", "WAIF": "13"}  # mooR has no names for these types.
_RESERVED = re.compile(rf"(?:let|const|global|fn|endfn|begin|end|true|false|e_\w+|{_TYPE})", re.IGNORECASE).fullmatch
_NOT_CODE = re.compile(rf"{OPEN_STRING}|//.*|/\*(?s:.*?)\*/")
_MARK = re.compile(rf"\b{_TYPE}(?!\s*=[^=])|^\s*(?:endmethod\b|object\s+\S+\s*\[)|\binclude(?:_bin)?!", re.MULTILINE)
# A string, a comment, a name that is no variable, or a variable.
_WORD = re.compile(rf"({STRING})|(//.*)|/\*(?s:.*?)\*/|\.\.|[.:$'#]\w+|\d\w*|([A-Za-z_]\w*+)(\()?")
_ASSIGNED = re.compile(
    r"(?<![.$\w])(\w+)\s*=(?![=>])|\b(?:for|fork|while|except)\s+(\w+)(?:,\s*(\w+))?|\{([^{};]*)\}\s*=[^=>]"
)
# These patterns see a line whose strings and comments are masked.
_GUARD = re.compile(r"(?m)^([ \t]*)(?!return\b)([^;\n]+?) (\|\||&&) (return\b[^;\n]*;)")
_REWRITES = [
    (re.compile(rf"(?<![:$\w]){pattern}"), replacement)
    for pattern, replacement in [
        (r"raise\((E_\w+)\(((?:[^()\n]|\([^()\n]*\))+)\)\)", r"raise(\1, \2)"),
        (r"tonum\(", "toint("),
        (r"salt\(\)", 'salt("$2a$", random_bytes(16))'),
        (r"is_uuobjid\([^()\n]*\)", "0"),
        (r"suspend_if_needed\(\)", "(ticks_left() < 4000 && !suspend(0))"),
        (r"suspend_if_needed\(([^()\n]+)\)", r"(ticks_left() < (\1) && !suspend(0))"),
    ]
]
_FOR_MOOR = [  # Text that mooR would refuse or misread. Strings and comments are masked.
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"([-+*/%(\[,=<>?|&]\s*|\.\.\s*)\^(?!\.(?!\.))", r"\g<1>1"),  # As in `x[^]`.
        (r"([$'])\s*([-+])(?=[\d.])", r"\1 \2 "),  # Or it would be a number's sign.
        (r"(?i)\$(?=\s+in\b)", "($)"),
        (r"'(?=\w)", "' "),
        (r"\.:(\w+)", r'.(":\1")'),
        (r">>", ">>>"),  # Ours fills with zeros.
        (r"(?i)(\bexcept\b\s*\w*\s*\(|!)(\s*)@", r"\1\2E_NONE, @"),  # A list of codes cannot start with a splice.
    ]
]
_FEATURES = {
    "let, const and begin blocks": r"(?m)^\s*(?:(?:let|const|global)\s+[\w{]|begin\s*$)",
    "functions and lambdas": r"\bendfn\b|\{[\w\s,?@]*\}\s*=>(?![^`'\n]*'\W)",
    "symbols": r"(?<=[(\[{,=>]) *'[A-Za-z_]\w*+(?![\w .!?]*')",
    "flyweights": r"(?:[=(,{]|return) *<[$#\w]",
    "comprehensions": r"\{[^{}\n]+ for \w+ in [(\[]",
    "errors with messages": r"\bE_[A-Z]+\(",
    "return inside an expression": r"(?:\|\||&&) return\b",
    "binary values": r'\bb""|\binclude_bin!',
    "UUID and anonymous object numbers": r"#(?:anon_)?[0-9A-F]{6}-[0-9A-F]{10}",
}


def is_moor(text: str) -> bool:
    """Whether the text of a file has spelling that only mooR writes."""
    if text.startswith(HEADING):
        return True
    if not _MARK.search(text := text.replace("\r", "\n")):
        return False
    code = _NOT_CODE.sub('""', text)
    return bool(_MARK.search(code)) and not re.search(rf"\b{_TYPE}\s*=[^=]", code)


def features(texts: Iterable[str]) -> str:
    """Those of mooR's own language that `texts` use, as a phrase; empty if there are none."""
    counts = Counter[str]()
    for text in texts:
        code = _rewritten(_NOT_CODE.sub('""', text))
        counts.update({name: len(re.findall(pattern, code)) for name, pattern in _FEATURES.items()})
    return ", ".join([f"{name} ({count:,})" for name, count in counts.most_common() if count])


def from_moor(source: str, syntax: Syntax) -> str:
    """A variable that is named as one of our constants gets an underscore, since mooR has no such constant."""
    taken, strings = _names(source), list[str]()

    def respell(found: re.Match[str]) -> str:
        string, comment, name, call = found.groups()
        if comment or found[0].startswith("/*"):
            strings.append(f"/*{comment[2:].replace('*/', '* /')} */" if comment else found[0])
        elif string:
            strings.append(re.sub(r"\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|.)", lambda each: _escape(each, syntax), string))
            if "\n" in strings[-1]:
                strings[-1] = "(" + strings[-1].replace("\n", '" + chr(10) + "') + ")"
        elif not name or call:
            return found[0]
        elif re.fullmatch(_TYPE, name.upper()):
            kind = name.upper().removeprefix("TYPE_")
            return kind if kind in syntax.constants else str(_CODES[kind])
        else:
            return _free(name, taken) if f"type_{name.lower()}" in taken and name.upper() in _TYPES else name
        return f"\0{len(strings) - 1}\0"

    if "\0" in source:
        return source
    return re.sub("\0([0-9]+)\0", lambda found: strings[int(found[1])], _rewritten(_WORD.sub(respell, source)))


def to_moor(source: str, syntax: Syntax) -> str:
    """mooR's constants cannot be assigned to, so a verb that assigns to one starts with it as a variable."""
    taken = _names(source)
    targets = ",".join(map(",".join, _ASSIGNED.findall(_NOT_CODE.sub('""', source))))
    assigned = {name.upper() for name in re.findall(r"\w+", targets)}
    spellings = {name: f"TYPE_{name}" for name in _TYPES} | _FOREIGN_CODES | {"TRUE": "true", "FALSE": "false"}
    constants = {name: spellings[name] for name in map(str.upper, syntax.constants) if name in spellings}

    def respell(found: re.Match[str]) -> str:
        string, _, name, call = found.groups()
        if string:
            return quote(re.sub(r"\\(.)", r"\1", string[1:-1]))  # For mooR, `\n` is not `n`.
        if found[0][0] in ".:$" and (word := found[0][1:]) and _RESERVED(word):
            is_call = source[found.end() : found.end() + 1] == "("
            return {"$": "#0:" if is_call else "#0."}.get(found[0][0], found[0][0]) + f'("{word}")'
        if not name or call or name.upper() in syntax.errors or name.lower() in KEYWORDS:
            return found[0]
        if name.upper() in constants and name.upper() not in assigned:
            return constants[name.upper()]
        return variable(name)

    def variable(name: str) -> str:
        return _free(f"v_{name}", taken) if _RESERVED(name) or name.lower() == "pass" else name

    is_read = {name: name in assigned and (name in ("TRUE", "FALSE") or "typeof" in taken) for name in constants}
    presets = [f"{variable(name)} = {constants[name]}; " for name in constants if is_read[name]]
    return "".join(presets) + _WORD.sub(respell, _respaced(source, syntax))


def mixes_bit_operators(source: str) -> bool:
    """Whether mooR might group an expression otherwise: it ranks these apart, and below the comparisons."""
    statements = _NOT_CODE.sub('""', source).split(";")
    found = [set(re.findall(r"[|&^]\.(?!\.)|[=!]=|[<>]|\bin\b", each)) for each in statements]
    return any(len(each) > 1 and each & {"|.", "&.", "^."} for each in found)


def _respaced(source: str, syntax: Syntax) -> str:
    hidden = iter(_NOT_CODE.findall(source))
    code = _NOT_CODE.sub("\0", source)
    for pattern, replacement in _FOR_MOOR:
        code = pattern.sub(replacement, code)
    if "|." not in syntax.precedence:  # Then in `x ^.5` the point is the number's.
        code = re.sub(r"([|^])(?=\.\d)", r"\1 ", code)
    return re.sub("\0", lambda _: next(hidden), code)


def _names(source: str) -> set[str]:
    return {name.lower() for _, _, name, _ in _WORD.findall(source)}


def _free(name: str, taken: set[str]) -> str:
    while name.lower() in taken:
        name += "_"
    return name


def _escape(found: re.Match[str], syntax: Syntax) -> str:
    code = found[1]
    character = chr(int(code[1:], 16)) if code[1:] else {"t": "\t", "n": "\n"}.get(code, code)
    is_plain = character.isprintable() or character == "\t" or (character == "\n" and "chr" in syntax.functions)
    return character if is_plain and character not in '"\\' else found[0]


def _rewritten(code: str) -> str:
    if " ? " in code:
        code = _grouped_conditionals(code)
    code = code.replace(">>>", ">>")
    if "notify(" in code:
        code = re.sub(r"(?m)(?<![:$\w])notify\((.*)\);$", _without_content_type, code)
    if " return" in code:
        code = _GUARD.sub(_guard, code)
    for pattern, replacement in _REWRITES:
        code = pattern.sub(replacement, code)
    return code


def _grouped_conditionals(code: str) -> str:
    """`a ? b | c ? d | e` needs brackets around its second conditional."""
    pieces = re.split(r"( \? | \| | ! |=>|->|\.\.|[][(){}`',;])", code)
    inside: list[tuple[str, int]] = []  # A bracket, "then", "else" or "grouped", each with where its text starts.
    for place in range(1, len(pieces), 2):
        mark = pieces[place].strip()
        if mark == "?" and inside and inside[-1][0] == "else":
            pieces[inside[-1][1]] = "(" + pieces[inside[-1][1]]
            inside[-1] = "grouped", 0
        if mark in "?([{`":
            inside.append(("then" if mark == "?" else "bracket", 0))
            continue
        while inside and inside[-1][0] in ("else", "grouped"):
            if inside.pop()[0] == "grouped":
                pieces[place] = ")" + pieces[place]
        if inside and mark in "|)]}'":
            inside[-1:] = [("else", place + 1)] if mark == "|" else []
    return "".join(pieces)


def _outermost(code: str) -> str:
    """Without what is in brackets."""
    while (shorter := re.sub(r"\([^()]*\)|\{[^{}]*\}|\[[^][]*\]|`[^`']*'", "", code)) != code:
        code = shorter
    return code


def _without_content_type(call: re.Match[str]) -> str:
    """The fifth argument of notify() is for mooR's web client."""
    outer, (others, _, last) = _outermost(call[1]), call[1].rpartition(",")
    return f"notify({others});" if outer.count(",") == 4 and outer.rpartition(",")[2] == last else call[0]


def _guard(found: re.Match[str]) -> str:
    """`&&` and `||` group to the left, so the last one on a line decides whether its `return` is reached."""
    margin, test, operator, statement = found.groups()
    if re.search(
        r"[(){}`?]|(?<![=!<>])=(?!=)|\breturn\b", _outermost(test)
    ):  # The `return` is inside something larger.
        return found[0]
    return f"{margin}if ({f'!({test})' if operator == '||' else test}) {statement} endif"
