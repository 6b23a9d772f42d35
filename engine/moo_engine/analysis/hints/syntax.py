"""What to try when code does not compile: what was expected, and the habits of other languages."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise

from moo_engine.analysis.hints.misplaced import cell_line_hint, command_hint
from moo_engine.analysis.other_dialect import foreign_function
from moo_engine.syntax.problems import Problem
from moo_engine.syntax.scan import BRACKETS, OPENERS, Token, solid_tokens
from moo_engine.syntax.strings import STRING
from moo_engine.views.namespace import Namespace
from moo_engine.views.spelling import did_you_mean

_NO_BRACES = "A block has no braces or colon. It ends with endif, endfor, endwhile or endtry."

# Each is tried on the line, with its strings emptied and § where the parser stopped.
_HABITS = [
    (r"§[“”„‘’]", 'These are curly quotes, as word processors make. MOO needs straight ones: "text".'),
    (r"§//|/§/|§#(?!-?\d)(?!\w+[.:])", 'A comment is /* like this */, or a string by itself: "Like this.";'),
    (r"§\s*(and|or)\b", "MOO writes `and` as && and `or` as ||."),
    (r"\bnot\s+§", "MOO writes `not` as !, and `x not in list` as !(x in list)."),
    (r"§not\s+in\b", "MOO writes `x not in list` as !(x in list)."),
    (r"([-+*/%])§=", "MOO has no {1}=. Write it out: x = x {1} 1;"),
    (r"\+§\+|§\+\+|--§;", "MOO has no ++ or --. Write it out: x = x + 1;"),
    (r"\*§\*", "A power is written with a caret: 2 ^ 10."),
    (r"[=!]=§=", "MOO has only == and !=. equal(a, b) also compares the case of strings."),
    (r"<§>", "Not equal is written !=."),
    (
        r"§'[^']*![^']*=>|`[^`']*!.*§`",
        "To catch an error, open with a backquote and close with an apostrophe: `x ! ANY => 0'",
    ),
    (r"§'[^']*'", 'A string goes in double quotes: "text".'),
    (r"^\s*(elif|elsif)\b", "MOO spells it elseif."),
    (
        r"^\s*(if|elseif|while)\s+(?!\w+\s*\()(§|\w+\s*§)",
        "The condition goes in brackets, and the block ends with a keyword: {1} (x > 0) ... {end}",
    ),
    (r"^\s*(if|elseif|while|for)\b.*(\)\s*\{[^}]*$|§:)|^\s*(else|try)\s*§?[:{]", _NO_BRACES),
    (r"^\s*§\}", _NO_BRACES),
    (r"^\s*fork\s+(\w+\s*)?§", "The delay goes in brackets: fork (60) ... endfork"),
    (r"^\s*end\s*§;?\s*$", "Say what it ends: endif, endfor, endwhile, endfork or endtry."),
    (
        r"^\s*!?(moolab|moo-repl|pip)\s+§",
        "That is a command for a terminal. In JupyterLab, File > New > Terminal opens one.",
    ),
    (r"^\s*for\b((?!.*\bin\s*[(\[])|[^\[]*§\.\.)", "Write for x in (list) ... endfor, or for i in [1..10] ... endfor."),
    (r"^\s*end\s+§?(if|for|while|fork|try)\b", "It is one word: end{1}."),
    (
        r"^\s*(def|function|func|fn)\s+§",
        "MOO has no functions of your own, only verbs on objects. %help %%verb shows how to write one.",
    ),
    (r"^\s*(var|let|const|int|local)\s+§", "Variables need no declaration: x = 1;"),
    (r"^\s*(catch|except\s*§[:\w])", "Write try ... except (ANY) ... endtry, or name the errors: except e (E_PERM)."),
    (
        r"§\[(\s*\]|.*->)",
        "Maps belong to the ToastStunt dialect: open the world with --dialect toaststunt. An empty list is {{}}.",
    ),
    (r"§\[", "A list is written in braces: {{1, 2, 3}}."),
    (r"\[[^\]]*:§|\[§:", "A range is written with two dots, and includes both ends: items[2..4]."),
    (r"\?[^|]*:\s*§|\?[^|]*:\s*\w+\s*§[^(]", "The conditional is written test ? this | that."),
    (r"\.(append|push)\s*§\(", "To add to a list, write items = {{@items, x}}; a verb is called with a colon."),
    (r"\.(\w+)\s*§\(", "A verb is called with a colon, as in thing:{1}(). A dot reads a property."),
    (r":(\w+)\s*§", "A verb call needs its brackets, even when empty: thing:{1}()."),
    (r"\|.*§\?", "Conditionals do not chain. Bracket the inner one: a ? b | (c ? d | e)."),
    (r":(tell|announce\w*)\(\w+ +§\w", 'Text goes in double quotes: player:tell("Like this.");'),
    (r"§&|§\|", "And is &&, and or is ||."),
    (r",\s*§[)}]", "A comma cannot end a list."),
    (
        r"\w§[^\x00-\x7f\W]|§[^\x00-\x7f\W]",
        "A name can have only English letters, digits and underscores. Strings can hold any letter.",
    ),
]

_OTHER_NAMES = {
    **dict.fromkeys(
        ("print", "println", "printf", "puts", "echo", "say", "tell"), 'player:tell("text") or notify(player, "text")'
    ),
    **dict.fromkeys(("len", "size", "strlen", "count"), "length(x)"),
    **dict.fromkeys(("str", "string"), "tostr(x)"),
    **dict.fromkeys(("sleep", "wait"), "suspend(seconds)"),
    **dict.fromkeys(("append", "push"), "items = {@items, x}"),
    **dict.fromkeys(("elif", "elsif"), "elseif"),
    "int": "toint(x)",
    "float": "tofloat(x)",
    "type": "typeof(x)",
    "range": "for i in [1..10]",
    "not": "!x",
    "input": "read(player)",
    "super": "pass(@args)",
}
_BY_MESSAGE = {
    "Missing quote": 'A string must end on the line where it starts. A quote inside one is written \\".',
    "End of program while": "Close the comment with */. Note that **/ does not close one.",
    "Illegal expression on left": "Only a variable, a property or a part of one can be assigned. To compare, use ==.",
    "Illegal context for `$'": "By itself, $ means the last position, and only inside [ ]. $name is a property of #0.",
    "Malformed object number": "An object is # and a number, as in #5.",
    'expected "property"': 'A property is set as in: property description = "A brass lamp.";',
    'expected ";" after the value': "A value here is a literal, a $name or a variable, and a semicolon follows it.",
    "Unreachable EXCEPT": "The clause before it catches ANY, so this one can never run.",
}


def syntax_hints(namespace: Namespace, source: str, problem: Problem, lines_above: int) -> tuple[int, int, list[str]]:
    """Where to point, which may be before the parser noticed, and what to say."""
    start, end = problem.start, problem.end
    first = source.rfind("\n", 0, start) + 1
    line = source[first:].partition("\n")[0]
    if hint := cell_line_hint(namespace, line, start - first):
        return start, end, [hint]
    if line.lstrip().startswith(("?", ":", ".pr")) and not source[:start].strip():
        return start, end, [command_hint(namespace, line)]
    if problem.message.startswith("Unknown built-in function: "):
        return start, end, [_unknown_function(namespace, problem.message.rpartition(" ")[2])]
    marked = re.sub(
        STRING,
        lambda found: found[0] if "§" in found[0] else '""',
        f"{line[: start - first]}§{line[start - first :]}"[:2000],
    )
    habit = next((_fill(hint, found) for pattern, hint in _HABITS if (found := re.search(pattern, marked, re.I))), "")
    if problem.message.startswith('expected "property"') and re.match(r"\s*[$\w]+\s*[(.]", line):
        return start, end, ["To go on with code after an object, first end it with a line holding only a period."]
    if problem.message != "syntax error":
        known = next((hint for message, hint in _BY_MESSAGE.items() if problem.message.startswith(message)), "")
        hint = (habit or known) if problem.message.startswith("Malformed") else known
        said = command_hint(namespace, line) if source.strip() == source[start:].strip() == line.strip() else ""
        return start, end, [each for each in (hint, said) if each]
    tokens = solid_tokens(source[:start])
    expected = [f"Expected {_alternatives(problem.expected)}."] if problem.expected else []
    if not habit and _has_braced_block(tokens):
        habit = _NO_BRACES
    if habit:
        return start, end, [*expected, habit]
    if not source[start : start + 1].isascii() or not source[start : start + 1].isprintable():
        name = unicodedata.name(source[start], f"character {ord(source[start])}").lower()
        return start, end, [f"This is a {name}, which MOO does not allow outside a string. Type it again plainly."]
    if ";" in problem.expected and "an operator" in problem.expected and tokens:
        after = tokens[-1].start + len(tokens[-1].text)
        if "\n" in source[after:start] or problem.at_end or source[start:end].lower().startswith(("end", "else")):
            return after, after + 1, [*expected, "Each statement ends with a semicolon."]
        if len(tokens) == 1 and tokens[0].kind == "name" and (hint := command_hint(namespace, line)):
            return start, end, [*expected, hint]
    return start, end, expected + _unclosed(source, tokens, problem, lines_above)


def _has_braced_block(tokens: list[Token]) -> bool:
    """Whether the last `{` is still open and comes straight after a condition or an `else`."""
    texts = [token.text.lower() for token in tokens[-200:]]
    braces = [place for place, text in enumerate(texts) if text in "{}"]
    return (
        bool(braces) and texts[braces[-1]] == "{" and braces[-1] > 0 and texts[braces[-1] - 1] in (")", "else", "try")
    )


def _fill(hint: str, found: re.Match[str]) -> str:
    word = (found.groups() or ("",))[0] or ""
    return hint.format("", word, end="endwhile" if word.lower() == "while" else "endif")


def _alternatives(expected: frozenset[str]) -> str:
    if "if" in expected:
        expected = expected - {*OPENERS, "return", "break", "continue", ";", "an expression"} | {"a statement"}
    words = sorted(
        [word if " " in word else f"`{word}`" for word in expected - {"@", "?"}], key=lambda w: (w[0] != "`", w)
    )
    return " or ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def _unknown_function(namespace: Namespace, name: str) -> str:
    if name.lower() in _OTHER_NAMES:
        return f"MOO writes that as {_OTHER_NAMES[name.lower()]}."
    dialect = namespace.dialect
    nearest = foreign_function(namespace, name) or did_you_mean(name, dialect.builtins, "{}()")
    return nearest or f"A verb is called on an object, as in this:{name}(). %help builtins lists the functions."


def _unclosed(source: str, tokens: list[Token], problem: Problem, lines_above: int) -> list[str]:
    closers, pending = {**OPENERS, **BRACKETS}, []
    for place, token in enumerate(tokens):
        if token.text.lower() in closers:
            pending.append(place)
        elif token.text.lower() in closers.values() and pending:
            pending.pop()
    found = source[problem.start : problem.end].lower()
    if not pending:
        return [f"Nothing is open for this `{found}` to close."] if found in closers.values() else []
    opener = tokens[pending[-1]]
    closer = closers[opener.text.lower()]
    if closer not in problem.expected or not (problem.at_end or found in closers.values() or found == ";"):
        return []
    line = lines_above + source.count("\n", 0, opener.start) + 1
    hints = [f"The `{opener.text}` on line {line} has no `{closer}`."]
    if any(one.text.lower() == "else" and two.text.lower() == "if" for one, two in pairwise(tokens)):
        hints.append("`else if` opens a second block, which needs its own endif. `elseif` does not.")
    return hints
