"""Putting changes in an order in which each comes after what it needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

_Edges = dict[Hashable, list[Hashable]]


class Needs:
    """A graph. Anything can be a node, such as a change, or a name through which changes meet."""

    def __init__(self) -> None:
        self._needs: _Edges = defaultdict(list)
        self._needed_by: _Edges = defaultdict(list)
        self._near: _Edges = defaultdict(list)

    def add(self, node: Hashable, needed: Hashable) -> None:
        self._needs[node].append(needed)
        self._needed_by[needed].append(node)
        self.prefer_together(node, needed)

    def bind(self, one: Hashable, other: Hashable) -> None:
        """Neither works without the other."""
        self.add(one, other)
        self.add(other, one)

    def prefer_together(self, one: Hashable, other: Hashable) -> None:
        self._near[one].append(other)
        self._near[other].append(one)

    def ordered(self, nodes: Iterable[Hashable]) -> list[list[list[Hashable]]]:
        """Groups that have nothing to do with each other. Each is a list of cycles, which need only earlier ones.

        A node that is in no cycle is a cycle of one. This is Kosaraju's algorithm.
        """
        nodes, seen = [*nodes], set[Hashable]()
        finished = [each for node in reversed(nodes) for each in _walk(node, self._needed_by, seen)]
        seen = set()
        group_of = {each: node for node in nodes for each in _walk(node, self._near, seen)}
        groups: dict[Hashable, list[list[Hashable]]] = {root: [] for root in group_of.values()}
        seen = set()
        for node in reversed(finished):
            if cycle := [*_walk(node, self._needs, seen)]:
                groups[group_of[node]].append(cycle)
        return [*groups.values()]


def _walk(start: Hashable, edges: _Edges, seen: set[Hashable]) -> Iterator[Hashable]:
    """What has not been seen yet, each node after all that it leads to."""
    trail = [] if start in seen else [(start, iter(edges[start]))]
    seen.add(start)
    while trail:
        node = next((each for each in trail[-1][1] if each not in seen), None)
        if node is None:
            yield trail.pop()[0]
        else:
            seen.add(node)
            trail.append((node, iter(edges[node])))
