"""The starter world's libraries, and that LambdaCore's give the same results."""

import pytest

from moo_engine import World, to_literal

STRINGS = [
    ('space(5, "ab")', '"ababa"'),
    ('space(-5, "ab")', '"babab"'),
    ('space("abc")', '"   "'),
    ("space(0)", '""'),
    ('left("ab", 5)', '"ab   "'),
    ('left("ab", 7, "-=")', '"ab=-=-="'),
    ('left("abcdef", -3)', '"abc"'),
    ('left("abcdef", 3)', '"abcdef"'),
    ('right(12, 5, "0")', '"00012"'),
    ('right("abcdef", -3)', '"def"'),
    ('centre("ab", 7, "-=")', '"-=ab=-="'),
    ('center("abcdef", -4)', '"abcd"'),
    ('columnize({"ant", "bee", "cat"}, 2, 20)', '{"ant       cat", "bee       "}'),
    ('trim("  a b  ")', '"a b"'),
    ('trim("   ")', '""'),
    ('triml("xxaxx", "x")', '"axx"'),
    ('trimr("a.. ", ". ")', '"a"'),
    ('uppercase("Hello, 1")', '"HELLO, 1"'),
    ('lowercase("MOO")', '"moo"'),
    ('capitalize("word up")', '"Word up"'),
    ('capitalize("")', '""'),
    ('reverse("drawer")', '"reward"'),
    ('char_list("ab")', '{"a", "b"}'),
    ('strip_chars("a-b_c", "-_")', '"abc"'),
    ('strip_all_but("a1b2", "0123456789")', '"12"'),
    ('explode(" a  b ")', '{"a", "b"}'),
    ('explode("a,b,,c", ",")', '{"a", "b", "c"}'),
    (r'words("one \"two three\" fo\\ ur \"\"")', '{"one", "two three", "fo ur", ""}'),
    ('first_word("  take  the lamp")', '{"take", "the lamp"}'),
    ('first_word(" ")', "{}"),
    ('from_list({1, "b", #3}, "/")', '"1/b/#3"'),
    ('from_list({}, ", ")', '""'),
    ("english_list({})", '"nothing"'),
    ("english_list({1})", '"1"'),
    ("english_list({1, 2})", '"1 and 2"'),
    ("english_list({1, 2, 3})", '"1, 2, and 3"'),
    ('english_list({1, 2, 3}, "none", " or ", "; ", "")', '"1; 2 or 3"'),
    ("title_list({$thing, $room})", '"generic thing and generic room"'),
    ("nn($thing)", '"generic thing (#5)"'),
    ('a_or_an("apple")', '"an"'),
    ('a_or_an("unicorn")', '"a"'),
    ("ordinal(22)", '"22nd"'),
    ("ordinal(113)", '"113th"'),
    ("english_number(0)", '"zero"'),
    ("english_number(-1020315)", '"negative one million twenty thousand three hundred fifteen"'),
    ("group_number(-123456)", '"-123,456"'),
    ("from_seconds(7300)", '"2 hours"'),
    ("from_seconds(61)", '"a minute"'),
    ("from_seconds(0)", '"0 seconds"'),
    ('is_integer(" -12 ") && 1', "1"),
    ('is_numeric("1.5") || 0', "0"),
    ('regexp_quote("a.b*%")', '"a%.b%*%%"'),
    ('substitute("Cat and dog", {{"cat", "dog"}, {"dog", "cat"}})', '"dog and cat"'),
    ('match_string("Jack waves to Jill", "* waves to *")', '{"Jack", "Jill"}'),
    ('match_string("Jack", "* waves")', "0"),
    ('print({1, "a"})', r'"{1, \"a\"}"'),
    (r'to_value("{1, \"t\\\"o\", {#3, E_PERM, {}}, 4.5}")', r'{1, {1, "t\"o", {#3, E_PERM, {}}, 4.5}}'),
    ('to_value("{1, 2")[1]', "0"),
    ('prefix_to_value("12 rc")[2]', "12"),
    ('literal_object("$thing")', "#5"),
    ('literal_object("#x")', "#-3"),
    ('match("generic t", {$thing, $room}, "name")', "#5"),
    ('match("generic", {$thing, $room}, "name")', "#-2"),
    ('match("zebra", $thing, "name")', "#-3"),
    ('match_object("me", player.location)', "#2"),
    ('match_object("here", $room)', "#3"),
    ('match_object("", $room)', "#-1"),
    ('match_object("zebra", $room)', "#-3"),
    ('match_player("wiz")', "#2"),
    ('pronoun_sub("%N %<drops> %t.", player, $thing)', '"Wizard drops generic thing."'),
    ('pronoun_sub("100%% %[#t] %(name)", player, $thing)', '"100% #5 Wizard"'),
    ('pronoun_sub("%T, %[tName]", player, $thing)', '"Generic thing, Generic thing"'),
    ('pronoun_sub("%S %<tries> %p luck by %r.", $you)', '"You try your luck by yourself."'),
]  # fmt: skip
LISTS = [
    ('make(2, "x")', '{"x", "x"}'),
    ("range(3)", "{1, 2, 3}"),
    ("range(3, 4)", "{3, 4}"),
    ("append({1}, {2, 3}, {})", "{1, 2, 3}"),
    ("flatten({1, {2, {3, {}}}})", "{1, 2, 3}"),
    ("reverse({1, 2, 3})", "{3, 2, 1}"),
    ('remove_duplicates({"a", "A", 1, 1})', '{"a", 1}'),
    ("compress({1, 1, 2, 1})", "{1, 2, 1}"),
    ("setremove_all({1, 2, 1}, 1)", "{2}"),
    ("count(1, {1, 2, 1})", "2"),
    ("swap_elements({1, 2, 3}, 1, 3)", "{3, 2, 1}"),
    ('longest({"a", "ccc", "bbb"})', '"ccc"'),
    ('shortest({"cc", "a", "b"})', '"a"'),
    ("find_insert({1, 3, 3, 5}, 3)", "4"),
    ('sort({"pear", "Apple", "fig"})', '{"Apple", "fig", "pear"}'),
    ('sort({"c", "a", "b"}, {2, 2, 1})', '{"b", "c", "a"}'),
    ('sort_alist({{"b", 7}, {"a", 9}, {"c", 7}}, 2)', '{{"b", 7}, {"c", 7}, {"a", 9}}'),
    ("slice({{1, 2}, {3, 4}})", "{1, 3}"),
    ("slice({{1, 2}, {3, 4}}, {2, 1})", "{{2, 1}, {4, 3}}"),
    ('assoc("B", {{"a", 1}, 5, {"b", 2}})', '{"b", 2}'),
    ('assoc("z", {{"a", 1}})', "{}"),
    ('iassoc(2, {{"a", 1}, {"b", 2}}, 2)', "2"),
    ('assoc_prefix("gr", {{"red"}, {"green"}})', '{"green"}'),
    ('iassoc_prefix("z", {{"red"}})', "0"),
    ("random_item({7})", "7"),
    ("sort($list_utils:randomly_permute({3, 1, 2}))", "{1, 2, 3}"),
    ('map_prop({$room}, "name")', '{"generic room"}'),
    ('map_verb({$room}, "titlec")', '{"Generic room"}'),
    ('map_arg($string_utils, "left", {"a", "b"}, 2)', '{"a ", "b "}'),
    ('map_arg(2, $string_utils, "left", "a", {1, 2})', '{"a", "a "}'),
    ('map_builtin({-1, 2}, "abs")', "{1, 2}"),
]
SETS = [
    ("union({1, 2}, {2, 3}, {4})", "{1, 2, 3, 4}"),
    ("intersection({1, 2, 3}, {2, 3, 4})", "{2, 3}"),
    ("diff({1, 2, 3}, {2})", "{1, 3}"),
    ("xor({1, 2}, {2, 3})", "{1, 3}"),
    ("contains({1, 2, 3}, {1, 3})", "1"),
    ("contains({1}, {1, 3})", "0"),
    ("equal({1, 2}, {2, 1})", "1"),
]
OBJECTS = [
    ("isa($note, $thing)", "1"),
    ("isa($nothing, $thing)", "0"),
    ("isoneof($note, {$room, $exit})", "0"),
    ("ancestors($note)", "{#5, #1}"),
    ("descendants($wiz)", "{#2}"),
    ("leaves($wiz)", "{#2}"),
    ("branches($prog) == {$prog, $wiz}", "1"),
    ('has_property(player, "password")', "1"),
    ('has_property(player, "wings")', "0"),
    ('defines_property($note, "text") && 1', "1"),
    ('defines_property($note, "key")', "0"),
    ('has_verb($note, "drop")', "{#5}"),
    ('has_callable_verb($room, "say")', "{#3}"),
    ('has_callable_verb($prog, "@list")', "0"),
    ('defines_verb($note, "drop")', "0"),
    ("all_properties($note)[1] in properties($root_class) > 0", "1"),
    ("all_verbs($note)[$] == verbs($note)[$]", "1"),
    ("locations(player) == {player.location}", "1"),
    ("contains(player.location, player)", "1"),
    ("all_contents($room)", "{}"),
    ("connected($room)", "0"),
]
CASES = [
    *[(f"$string_utils:{call}", result) for call, result in STRINGS],
    *[(f"$list_utils:{call}", result) for call, result in LISTS],
    *[(f"$set_utils:{call}", result) for call, result in SETS],
    *[(f"$object_utils:{call}", result) for call, result in OBJECTS],
    ("$perm_utils:controls(player, $room)", "1"),
    ("$perm_utils:controls($no_one, $room)", "0"),
    ('$perm_utils:apply("rw", "+x-w")', '"rx"'),
    ("$command_utils:suspend_if_needed(0) || 0", "0"),
    ('$command_utils:object_match_failed($failed_match, "x")', "1"),
    ('$code_utils:parse_verbref("lamp:rub")', '{"lamp", "rub"}'),
    ('$code_utils:parse_propref("$thing")', '{"#0", "thing"}'),
    ('$code_utils:parse_argspec("this", "on", "top", "of", "any", "x")', '{{"this", "on top of", "any"}, {"x"}}'),
    ('$code_utils:full_prep("onto")', '"on top of/on/onto/upon"'),
    ('$code_utils:verbname_match("l*ook examine", "loo")', "1"),
    ('$code_utils:verbname_match("l*ook", "looks")', "0"),
]  # fmt: skip


@pytest.fixture(scope="module")
def starter():
    return World("starter")


@pytest.fixture(scope="module")
def lambdacore(shared):
    return World(shared / "worlds" / "LambdaCore.db")


@pytest.mark.parametrize(("call", "result"), CASES)
def test_utilities(starter, call, result):
    assert to_literal(starter.eval(call)) == result


@pytest.mark.parametrize(("call", "result"), CASES)
def test_lambdacore_agrees(lambdacore, call, result):
    assert to_literal(lambdacore.eval(call)) == result


def test_utilities_work_for_a_programmer_on_every_server(stage):
    for call, result in CASES:
        if "player" not in call:
            assert stage.type("alice", [f";{{{call}}}"])["alice"][-1] == f"=> {{{result}}}", call
