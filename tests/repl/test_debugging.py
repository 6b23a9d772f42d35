"""The tools that show why, at a terminal."""

from tests.repl.test_interactive import CTRL_C, UP, home, paste, see, use

__all__ = ["home"]  # The fixture.

VERB = paste("%%verb #1:half\nn = args[1];\nreturn 10 / n;\n.") + "\r"


def test_the_debugger_steps_evaluates_and_is_interrupted():
    use(
        *[VERB, see("Added"), "%break #1:half\r", see("Breakpoint 1"), "#1:half(2)\r", see("debug>")],
        *["n\r", see("n = 2"), see("debug>"), "n = 1\r", see("=> 1"), see("debug>"), "c\r", see("=> 10"), see("moo [")],
        *["#1:half(5)\r", see("debug>"), CTRL_C, see("Interrupted"), see("moo [")],
        *["%break clear\r", see("Cleared"), "#1:half(0)\r", see("E_DIV"), see("moo [")],
        *["%debug\r", see("n = 0"), see("debug>"), "q\r", see("moo [")],
    )


def test_the_debuggers_prompt_has_history_and_completes_in_the_frame():
    verb = paste("%%verb #1:count\nmarbles = 40;\nreturn marbles;\n.") + "\r"
    use(
        *[verb, see("Added"), "%break #1:count:2\r", see("Breakpoint 1"), "#1:count()\r", see("debug>")],
        *["1 + marb\t", see("les"), "\r", see("=> 41"), see("debug>"), "marbles = 6\r", see("=> 6"), see("debug>")],
        *[UP, see("marbles = 6"), "0\r", see("=> 60"), see("debug>"), "this.na\t", see("me"), "\r", see("Root Class")],
        *[see("debug>"), "contin\t", see("ue"), "\r", see("=> 60"), see("moo [")],
    )


def test_explain_trace_and_profile():
    use(
        *[VERB, see("Added"), "%explain half me\r", see("it is for code to call")],
        *[paste("%%trace\n#1:half(2)\n.") + "\r", see(":half(2) => 5")],
        *[paste("%%profile\n#1:half(2)\n.") + "\r", see("5 ticks in"), see("return 10 / n;")],
    )
