# The tests that the README's command leaves out, and optimised against plain code on many more programs.
PATH=$PATH:$PWD/.venv/site-python .venv/bin/pytest -n 2 -m slow
MOOLAB_SEEDS=200 .venv/bin/pytest -n 2 tests/compiler/test_optimizer.py
