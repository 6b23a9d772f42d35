"""Tests and findings as Jupyter sees them. nbgrader reads an error, stderr or a result as the grade."""

import pytest


def kinds(ran):
    return {each["content"].get("name", each["msg_type"]) for each in ran.outputs}


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("%assert 1 == 1", ""),
        ('%%test hi\n"BEGIN HIDDEN TESTS";\nbob:tell(1);\n  bob: 1\n"END HIDDEN TESTS";\n7', "Passed: hi (1 check)"),
        ("%%verb $room:f\nreturn x;", "x is never set. [unset-variable]"),
        ("%%verb $room:f\nreturn x;\n.\n%check", "Checked 1 verb: 1 finding."),
    ],
)
def test_success_is_neither_a_result_nor_stderr(kernel, cell, text):
    ran = kernel.run(cell)
    assert ran.reply["status"] == "ok" and text in ran.text
    assert kinds(ran) <= ({"stdout", "display_data"} if text else set())


@pytest.mark.parametrize(
    ("cell", "name", "part"),
    [
        ("%assert 1 == 2", "Assertion failed", "right side is"),
        ("%%test\nbob:tell(1);\n  bob: 2", "Test failed", "- bob: 2"),
        ("%%test\nfork (0) 1 / 0; endfork", "Test failed", "Division by zero"),
        ("%%test\nwhile (1) endwhile", "Test failed", "ran out of ticks"),
    ],
)
def test_failure_is_an_error(kernel, cell, name, part):
    ran = kernel.run(cell)
    (error,) = ran.contents("error")
    assert (ran.reply["status"], error["ename"]) == ("error", name) and part in "\n".join(error["traceback"])
