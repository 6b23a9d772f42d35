"""The Pygments lexer."""

import re

import pytest
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Error, Generic, Keyword, Name, Number, Operator, String, Text

from moo_engine.formats.files import CORES
from moo_engine.syntax.lexer import MooLexer


def tokens(text, **options):
    found = list(MooLexer(**options).get_tokens_unprocessed(text))
    assert "".join(piece for _, _, piece in found) == text
    assert all(text.startswith(piece, offset) for offset, _, piece in found)
    return [(kind, piece) for _, kind, piece in found]


@pytest.mark.parametrize(
    ("text", "kind", "piece"),
    [
        ("IF (x) endif", Keyword, "IF"),
        ("length(x)", Name.Builtin, "length"),
        ("length = 1", Name, "length"),
        ("x:length()", Name.Function, "length"),
        ("x.name", Name.Attribute, "name"),
        ("$room", Name.Variable.Global, "room"),
        ("l[1..$]", Operator, "$"),
        ("l[1..2]", Number.Integer, "1"),
        ("1.5e3", Number.Float, "1.5e3"),
        ("#-1", Name.Constant, "#-1"),
        ("`x ! e_perm'", Name.Exception, "e_perm"),
        ("typeof(x) == LIST", Keyword.Constant, "LIST"),
        ("this.x", Name.Builtin.Pseudo, "this"),
        ('x = "a \\" b";', String, '"a \\" b"'),
        ('"A comment.";', String.Doc, '"A comment."'),
        ("/* one\r\n%two\r\n*/ 3", Comment.Multiline, "%two"),
        ("x = \u201ca", Error, "\u201c"),
        ("%wait 5", Keyword.Namespace, "%wait"),
        ("x = (7\n%wait)", Operator, "%"),
        ("alice> say it's #1 \\o/", Text, "say it's #1 \\o/"),
        ("alice> look", Generic.Prompt, "alice> "),
        ("x?\n> look", Generic.Prompt, "> "),
        ("@dig north", Text, "@dig north"),
        ("x = {1,\n@rest}", Operator, "@"),
        ("> ;length(x)", Name.Builtin, "length"),
        ("%%verb x:y\nif (x)\n.\n%wait 1", Keyword.Namespace, "%wait"),
        ("%%verb x:y\ncount> 3;", Number.Integer, "3"),
        ("%%test\nalice> look", Generic.Prompt, "alice> "),
        ("%%test\n  bob: if it's (so\n%wait 1", Generic.Output, " if it's (so"),
        ("%%test\n  bob~ it's (so\n%wait 1", Keyword.Namespace, "%wait"),
        ("%%test\nbob:tell(1);", Name.Function, "tell"),
        ("@program x:y\nreturn;\n.\n> look", Keyword.Namespace, "."),
        ("%%object a $thing\nproperty p = 1;", Keyword.Declaration, "property"),
        ("%%object a $thing\n// it's \\ here", Comment.Single, "// it's \\ here"),
        ('%%object a $thing\nverb "v" (this none none)\nverb = 1;\nendverb', Name.Builtin.Pseudo, "verb"),
        ('%%object a $thing\nverb "v" (this none none)\nverb = 1;\nendverb', Keyword.Declaration, "endverb"),
        ("// A file.\nobject A\n  parent: B\nendobject", Name.Tag, "parent"),
    ],
)
def test_colours(text, kind, piece):
    assert (kind, piece) in tokens(text)


def test_a_name_that_is_no_player_is_compared():
    assert (Operator, ">") in tokens("count> 3", is_player=lambda name: name == "alice")


def test_pygments_finds_it():
    assert isinstance(get_lexer_by_name("lambdamoo"), MooLexer)


def test_no_error_in_the_built_in_worlds():
    paths = list(CORES.glob("starter/*.moo"))
    assert paths
    assert [path.name for path in paths if Error in dict(tokens(path.read_text()))] == []


@pytest.mark.parametrize("core", ["LambdaCore.db", "ToastCore.db"])
def test_no_error_in_any_verb_of_a_core(shared, core):
    text = (shared / "worlds" / core).read_text(encoding="latin-1")
    verbs = re.findall(r"^(#\d+:\d+)\n(.*?)^\.$", text, re.MULTILINE | re.DOTALL)
    assert len(verbs) > 1500
    assert [name for name, source in verbs if {Error, Generic.Prompt} & dict(tokens(source)).keys()] == []
