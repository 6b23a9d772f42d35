"""Views stay readable with wide letters and long values."""

import pytest
from prompt_toolkit.utils import get_cwidth

NAMES = ["中庭", "中庭" * 20, "cafe\u0301", "\x1b[31m"]


@pytest.mark.parametrize("name", NAMES)
def test_a_maps_boxes_keep_their_shape(run, name):
    run(f'%connect alice\nalice.location.name = alice.name = "{name}";')
    rows = [line for line in run("%map").splitlines() if line.startswith(("┌", "│", "└"))]
    assert len({get_cwidth(row) for row in rows[:4]}) == len({get_cwidth(row) for row in rows[4:]}) == 1


@pytest.mark.parametrize("name", NAMES)
def test_a_tables_columns_line_up(run, name):
    run(f'%connect alice bob\nalice.name = "{name}";')
    assert len({get_cwidth(row.partition("simulated")[0]) for row in run("%who").splitlines()[1:]}) == 1


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ("long", "{@long, 0}", ".p[201..$]: {} → {0}"),
        ("toliteral(long)", 'toliteral(long) + "!"', '..$]: "" → "!"'),
        ("{1, 2}", "{1, 3}", ".p: {1, 2} → {1, 3}"),
    ],
)
def test_a_change_at_the_end_of_a_long_value_is_shown(run, before, after, shown):
    run(f'long = {{}}; for i in [1..200] long = {{@long, i}}; endfor add_property(me, "p", {before}, {{me, "r"}});')
    assert shown in run(f"%checkpoint a\nme.p = {after};\n%diff")
