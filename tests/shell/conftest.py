import pytest

from tests.cells import Cells


@pytest.fixture
def run(monkeypatch):
    """Runs cells on starter, where a fault of moolab's own is raised and not shown."""
    monkeypatch.setenv("MOOLAB_DEBUG", "1")
    cells = Cells()
    yield cells
    cells.shell.close()
