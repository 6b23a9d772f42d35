"""What every lint rule is given: one program, and all that has been worked out about it."""

from __future__ import annotations

from collections.abc import Collection

from moo_engine.analysis.lint.flow import Flow
from moo_engine.analysis.members import MemberIndex
from moo_engine.analysis.receivers import Receivers, Variables, sources_of
from moo_engine.db.objects import DEBUG, Verb
from moo_engine.syntax import nodes as n
from moo_engine.syntax.check import ProgramTree
from moo_engine.syntax.rules import PRESET_VARIABLES

MOST_GUESSES = 20  # At misspelt names of one kind in one program, since each guess looks at many names.


class LintContext:
    """For a verb's code or, given the `variables` that it finds set, a cell's. `mentioned` members may yet be added."""

    def __init__(
        self, members: MemberIndex, tree: ProgramTree, verb: Verb | None, variables: Variables | None,
        mentioned: Collection[str], strict: bool,
    ) -> None:  # fmt: skip
        self.members, self.namespace, self.tree = members, members.namespace, tree
        self.mentioned, self.strict, self.is_cell = mentioned, strict, variables is not None
        self.is_moo = self.namespace.presentation.is_linted
        self.nodes = list(n.walk(*tree.body))
        self.constants = {name.lower() for name in self.namespace.syntax.constants}
        self.given = self.constants.union(PRESET_VARIABLES, variables or (), () if self.is_moo else tree.spellings)
        if members.labels:
            read = [each.name for each in self.nodes if isinstance(each, n.Variable)]
            self.given |= {name.lower() for name in read if name.isupper() and name.lower() in members.labels}
        self.raises = verb is None or not self.is_moo or verb.perms & DEBUG != 0
        self.flow = Flow(tree.body, self.given, raises=self.raises)
        self.receivers = Receivers(members, verb, variables, sources_of(self.nodes))
