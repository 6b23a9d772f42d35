"""Long jobs say that they are still going, and can be stopped."""

import threading

import pytest

from moo_engine.shell import progress, shell


@pytest.fixture
def reports(run, monkeypatch):
    """Each report of progress interrupts the cell, which would otherwise never end."""
    monkeypatch.setattr(progress, "PATIENCE", 0.1)
    seen = []

    def report(text):
        seen.append(text)
        if text:
            run.shell.interrupt()

    run("1")
    run.progress = report
    return seen


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("while (1) endwhile", "Running ("),
        ("while (1) suspend(1); endwhile", "the clock is at"),
        ("fork (0) while (1) suspend(1); endwhile endfork\n%wait 1 year", "the clock is at"),
        ("%clock real\n%wait 1 hour", "Running ("),
    ],
)
def test_a_long_cell_reports(run, reports, cell, text):
    assert "Interrupted" in run.fails(cell)
    assert text in reports[0] and reports[-1] == ""


def test_a_job_that_never_pauses_reports(monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0.01)
    seen, reported = [], threading.Event()
    with progress.job(lambda text: (seen.append(text), reported.set()), "Opening big.db"):
        assert reported.wait(10)
    assert seen[0].startswith("Opening big.db (") and seen[-1] == ""


def test_ctrl_c_drops_a_world_that_is_being_read(run, monkeypatch):
    def read(*args, **options):
        run.shell.interrupt()  # As the signal handler would.
        pytest.fail("It read on.")

    run("x = 1")
    monkeypatch.setattr(shell, "open_session", read)
    assert run.fails("%world big.db") == "Interrupted."
    assert run("x") == "=> 1"
