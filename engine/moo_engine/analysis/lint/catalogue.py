"""Every lint rule, and the codes of their findings. A rule takes a `LintContext` and yields a `Remark` for each."""

from moo_engine.analysis.lint.rules import builtin_calls, conditions, permissions, references, variables

RULES = (
    variables.dead_or_doubtful,
    conditions.slipped_assignments,
    variables.never_set,
    references.missing_members,
    builtin_calls.wrong_calls,
    permissions.unguarded_changes,
)

# These names are in users' code and scripts: never change one.
CODES = (
    "unreadable",
    "syntax",
    "unset-variable",
    "maybe-unset",
    "assignment-in-condition",
    "unreachable",
    "unknown-builtin",
    "argument-count",
    "argument-type",
    "unknown-name",
    "unknown-property",
    "unknown-verb",
    "not-executable",
    "unguarded",
    "dialect",
)
STRICT_CODES = frozenset(["maybe-unset"])  # Often wrong, so given only on request.
