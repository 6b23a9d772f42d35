"""Generates MOO programs that mostly run, and often fail in interesting places.

Each call is written between « and », so that a test can put a suspension at any of them.
"""

import re

INTEGERS, LISTS, STRINGS, FLOATS, ANYTHING = "ijk", "lm", "st", "f", "xyu"
PRELUDE = 'i = 1; j = 2; k = args[1]; l = {1, 2, 3}; m = args[2]; s = "abc"; t = args[3]; f = 1.5; x = args[4]; y = #4;'
ARGUMENTS = '3, {"a", {1, 2}, #2, 2.0}, "Ab", 7'
EDGES = ["0", "1", "-1", "2", "3", "7", "2147483647", "-2147483647", "1073741823", "1073741824", "65536", "46341"]
OTHERS = [
    "#-1",
    "#0",
    "#4",
    "#99",
    "E_PERM",
    "E_NONE",
    "{}",
    '""',
    '"aB"',
    "0.0",
    "1.0",
    "1e308",
    "player",
    "this",
    "dobj",
    "LIST",
]
CODES = ["ANY", "ANY", "E_TYPE", "E_RANGE, E_DIV", "E_VARNF, E_TYPE, E_ARGS", "@{E_TYPE, E_RANGE}", "x", "@l"]

# The verbs and properties that programs use, on #8.
SETUP = """
create(#1); add_property(#8, "p", {1, {2, 3}, "xy"}, {player, "rw"}); add_property(#8, "n", 0, {player, "r"});
for v in ({{"same", "rxd", "return args[1];"}, {"fail", "rxd", "return 1 / args[1];"}, {"lax", "rx", "return args[1] + 1;"},
           {"bump", "rxd", "this.n = this.n + 1; return {dobj, player, caller};"}, {"main", "rxd", ""}})
  add_verb(#8, {player, v[2], v[1]}, {"this", "none", "this"}); set_verb_code(#8, v[1], {v[3]});
endfor
""".replace("\n", " ")


def plain(program):
    return re.sub("[«»]", "", program)


def suspending(program, chosen):
    """`program` with `suspend(0)` after each call for which `chosen()` is true."""
    pending = []

    def replace(mark):
        if mark[0] == "«":
            pending.append(chosen())
            return "{" * pending[-1]
        return ", suspend(0)}[1]" * pending.pop()

    return re.sub("[«»]", replace, program)


class Generator:
    """Half its programs are untyped: the compiler knows no variable's type, and operands are often of the wrong one."""

    setup, prelude, results = SETUP, PRELUDE, "i, j, k, l, m, s, t, f, x, y, log"

    def __init__(self, random):
        self.random, self.pick, self.loops, self.fuel = random, random.choice, [], 0
        self.untyped = random.random() < 0.5

    def program(self, statements=5, nesting=0):
        body = self.block(statements, 3)
        for _ in range(nesting):
            body = self.pick(["for u in ({1}) %s endfor", "try %s finally j = j + 1; endtry", "if (1) %s endif"]) % body
        prelude = re.sub("= ([^;]*)", r"= this:same(\1)", self.prelude) if self.untyped else self.prelude
        return f"log = {{}}; {prelude} {body} return {{{self.results}}};"

    def fill(self, template, depth):
        """Each capital in angle brackets becomes an expression of that type, most of the time."""
        return re.sub("<([A-Z])>", lambda hole: self.expression(hole[1], depth - 1), template)

    def expression(self, kind, depth):
        pick = self.pick
        if kind == "X" or self.random.random() < (0.15 if self.untyped else 0.025):
            kind = pick("IIILLSSFO")
        names = {"I": INTEGERS, "L": LISTS, "S": STRINGS, "F": FLOATS, "O": ANYTHING}[kind]
        if depth <= 0 or self.random.random() < 0.25:
            literals = {
                "I": EDGES + ["1", "2"] * 6,
                "L": ["{}", "{1, 2}"],
                "S": ['"a"', '"ABC"', '"1"'],
                "F": ["2.0", "-0.5"],
            }
            return (
                pick(names[:2] if kind == "O" and pick([0, 1, 1]) else names)
                if pick([0, 1])
                else pick(literals.get(kind, OTHERS))
            )
        same, variable = f"<{'X' if kind == 'O' else kind}>", pick(names)
        common = [
            f"({variable} = {same})",
            f"(<X> ? {same} | {same})",
            f"({same} {pick(['&&', '||'])} {same})",
            f"`{same} ! {pick(CODES)} => {same}'",
            f"«this:same({same})»",
        ]
        particular = {
            "I": [
                *[f"(<I> {operator} <I>)" for operator in "+-*%+-"],
                f"(<I> / {pick(['2', '-2', '3', 'j * j'])})",
                "(<I> ^ 3)",
                "(-(<I> + 0))",
                "(!<X>)",
                f"({pick(['<I> %s <I>', '<S> %s <S>', '<F> %s <F>']) % pick(['<', '<=', '>', '>='])})",
                f"(<X> {pick(['==', '!='])} <X>)",
                "(<X> in <L>)",
                *["«length(<L>)»", "«length(<S>)»", "«typeof(<X>)»", "«index(<S>, <S>)»", "«valid(y)»", "«toint(<S>)»"],
                *["«this:fail(<I>)»", "«this:lax(<I>)»", "«min(@{<I>, <I>})»", "this.n"],
                pick(
                    [
                        "(<I> + <I> * <I> - <I>)",
                        "(<I> - (<I> - 1) + <X>)",
                        "(«length(<X>)» - <I>)",
                        "(<I> ^ 2)",
                        "(2 ^ (<I> % 40))",
                    ]
                ),
                pick(
                    ['(<X> in {"a", "AB", "A"})', "(<X> in {2, 1, 2})", "(<X> in {#4})", '(<X> == "A")', "(<X> != {})"]
                ),
                pick(
                    [
                        '«index("bAa", <S>)»',
                        '«index("bAa", <S>, 1)»',
                        '«index(<S>, "1")»',
                        '«rindex(<S>, "1")»',
                        "«strcmp(<S>, <S>)»",
                    ]
                ),
                pick(["«min(<I>, <I>, <I>)»", "«max(<I>, <I>, <I>)»", "«abs(<I>)»", "«toint(<X>)»", "(<X> in l)"]),
            ],
            "L": [
                *["{<X>, <X>}", "{@<L>, <X>}", "{<X>, @<L>}", "{@<L>, @<L>}", "<L>[1..$]", "<L>[<I>..<I>]"],
                *["«listappend(<L>, <X>)»", "«setadd(<L>, <X>)»", "«this:bump()»", "this.p", '«eval("return 1;")»'],
                f"({variable} = {{@{variable}, <X>}})",
                "({x, ?y = <X>, @m} = <L>)",
                pick(['{{1, 2}, {"a"}, {}}', "«listdelete(<L>, 1)»", f"<L>[{self.place()}..{self.place()}]"]),
            ],
            "S": [
                "(<S> + <S>)",
                "<S>[<I>]",
                "<S>[2..$]",
                "«tostr(<X>, <X>)»",
                "«toliteral(<X>)»",
                "verb",
                pick(["(<S> + <S> + <S>)", "(<X>[1..1] + <X>)", "(args[2][1..$] + args[2] + <X>)"]),
                f"<S>[{self.place()}]",
                f"<S>[{self.place()}..{self.place()}]",
            ],
            "F": [
                f"(<F> {pick('+-*/%')} <F>)",
                "«tofloat(<I>)»",
                "(-(<F> * 1.0))",
                pick(["(<F> * <F> - <F> + 1.0)", "(<F> ^ 2)", "«abs(<F>)»", "«min(<F>, <F>)»"]),
            ],
            "O": [
                "<L>[<I>]",
                "<L>[$]",
                f"<L>[{self.place()}]",
                f"<L>[2][{self.place()}]",
                "«parent(<O>)»",
                "(l[1] = <X>)",
                f"`<X> ! {pick(CODES)}'",
                "y.name",
                "this.missing",
                f"«{pick(['abs(<I>', 'max(<I>, <I>', 'index(<S>, <S>, <I>', 'setremove(<L>, <X>', 'is_player(<O>'])})»",
                "this.(<S>)",
                f"`this.{pick(['n', 'missing', '(t)'])} ! {pick(['ANY', 'E_PROPNF', 'E_PERM, E_PROPNF', 'E_DIV'])}{pick(['', ' => <X>'])}'",
                "«caller_perms()»",
                f"`«verb_info(<O>, {pick(['<S>', 'verb'])})» ! {pick(['ANY', 'E_VERBNF'])}'",
            ],
        }
        return self.fill(pick(common if self.random.random() < 0.3 else particular[kind]), depth)

    def place(self):
        return self.pick(["1", "2", "$", "$", "$ - 1", "$ + 1", "<I>", "<I> + 1", "<I> - 1", "<I> + <I>", "$ - <I>"])

    def block(self, count, depth):
        return " ".join(self.statement(depth) for _ in range(self.random.randint(1, count)))

    def loop(self, head, name, end, depth):
        self.loops.append(name)
        body = self.block(3, depth - 1)
        self.loops.pop()
        return f"{self.fill(head, 2)} {body} {end}"

    def guarded(self, template):
        statement = self.fill(template, self.pick([1, 2, 2, 3]))
        if self.untyped and self.random.random() < 0.85:
            return f"try {statement} except e (ANY) log = {{@log, e[1..$ - 1]}}; endtry"
        return f"try {statement} except (ANY) endtry" if self.pick([0, 1]) else statement

    def statement(self, depth):
        pick, roll = self.pick, self.random.random()
        if self.loops and roll < 0.12:
            return self.fill(f"if (<X>) {pick(['break', 'continue'])} {pick(['', pick(self.loops)])}; endif", 2)
        if depth <= 0 or roll < 0.55:
            items, text, number = pick(LISTS), pick(STRINGS), pick(INTEGERS)
            simple = [
                *[f"{number} = <I>;", f"{number} = {number} + <I>;", f"{items} = <L>;", f"{text} = {text} + <S>;"] * 2,
                *[f"{items} = {{@{items}, <X>}};", f"{items}[<I>] = <X>;", f"{items}[$] = <X>;", f"x = {items};"] * 2,
                *[f"{items} = {{@{items}, @<L>}};", f"{items} = «listappend({items}, <X>)»;", "m[2][1] = <X>;"],
                *[
                    f"{items}[<I>..<I>] = <L>;",
                    f'{text}[1] = "z";',
                    f"{text}[2..$] = <S>;",
                    "f = <F>;",
                    "u = <X>;",
                    "<X>;",
                ],
                *["this.p = <L>;", "this.p[1] = <X>;", "this.p[2][$] = <I>;", "this.n = <I>;", "dobj = <X>;"],
                *[
                    "{x, y} = <L>;",
                    "{i, j, l} = {j, <I>, <L>};",
                    "{l, m} = {m, l};",
                    "{?x = <X>, i, ?u} = <L>;",
                    "{x, @l, ?y = <X>} = <L>;",
                    "{?x, x, @m} = <L>;",
                ],
                *["{x, ?y} = <L>;", "{?x = i, ?y = x + 1, ?u = {}} = <L>;", "{x, y, ?i = 2} = <L>;", "{x} = <X>;"],
                *[f"{items} = {items}[{self.place()}..{self.place()}];", f"{items} = {items}[2..$];"],
                *[
                    f"{items} = «listdelete({items}, <I>)»;",
                    f"{items} = «listinsert({items}, <X>{pick(['', ', <I> % 5'])})»;",
                ],
                *[
                    f"{items}[{self.place()}..{self.place()}] = {pick(['{}', '<L>'])};",
                    f'{text}[1..{self.place()}] = "";',
                ],
                *[f"{items} = «setadd({items}, <X>)»;", f"{text} = {text} + <S> + <S>;", f"{text}[<I>] = <S>;"],
                *[f"<X> {pick(['&&', '||'])} ({number} = <I>);", "<X> && <X> || «this:bump()»;"],
                *["if (<X> == <X>) return <X>; endif", "if (<X> == 1) «raise(<X>)»; endif"],
                *[
                    "<X> || «raise(<X>, <S>)»;",
                    "typeof(x) == INT || «raise(E_TYPE, <S>, <X>)»;",
                    "«set_task_perms(<O>)»;",
                ],
            ]
            if self.untyped:
                simple += ["<X>;", "log = {@log, <X>};"] * 10
            return self.guarded(pick(simple))

        def block():
            return self.block(2, depth - 1)

        self.fuel += 1
        count = f"c{self.fuel}"
        return pick(
            [
                lambda: f"if ({self.expression('X', 2)}) {block()} endif",
                lambda: (
                    f"if ({self.expression('I', 2)}) {block()} elseif ({self.expression('X', 1)}) else {block()} endif"
                ),
                lambda: f"if (i {pick(['<', '>='])} {pick(EDGES)}) {block()} else {block()} endif",
                lambda: f'if (t == "aB") {block()} elseif (t == "abc" || t == "A1") {block()} elseif (t == "1a") endif',
                lambda: (
                    f"{count} = {pick(EDGES + OTHERS)}; "
                    + self.guarded(
                        pick(
                            [
                                f"x = {{{count} + <I>, {count} == <X>}};",
                                f"x = «index({count}, <S>)»;",
                                f"x = l[{count}];",
                            ]
                        )
                    )
                ),
                lambda: f"j = 1; for k in [1..{pick([29, 200, 9000])}] j = (j * {pick(EDGES)} + k) % 65521; endfor",
                lambda: self.fill(
                    "u = <X>; for k in [1..25] x = {u, k % 3, <S>, {k % 2, s}}[k % 4 + 1]; log = {@log, x in l, k in l}; "
                    + pick(["l = {@l, x};", "l = «setadd(l, x)»;", "l = «setadd(l, k)»; m = l;", "l[1] = k;"])
                    + " endfor",
                    1,
                ),
                lambda: self.loop("for x in ({1, 2147483647})", "x", "endfor", depth),
                lambda: self.loop("for x in (<L>)", "x", "endfor", depth),
                lambda: self.loop("for i in [<I> % 3..<I> % 5]", "i", "endfor", depth),
                lambda: self.loop(
                    f"for k in [{pick(['1..4', '2147483646..2147483647', '#1..#2'])}]", "k", "endfor", depth
                ),
                lambda: self.loop(f"{count} = 0; while w (({count} = {count} + 1) < 4)", "w", "endwhile", depth),
                lambda: f"try {block()} except e ({pick(CODES[2:])}) x = e; {block()} except (ANY) {block()} endtry",
                lambda: f"try {block()} finally {block()} endtry",
                lambda: f"try try {self.expression('O', 1)}; finally {block()} endtry except (ANY) endtry",
            ]
        )()


class ToastGenerator(Generator):
    """Adds maps (M), their keys (K), booleans (B), waifs and anonymous objects (W), and 64-bit integers."""

    # In cases-toast.db #8 is $waif, so it is the programs' object too.
    setup = SETUP.replace("create(#1);", "") + (
        'add_property(#8, ":q", [1 -> {2}], {player, "rw"}); add_property(#8, "q", [1 -> {2}], {player, "rw"}); #8.a = 1;'
        'add_verb(#8, {player, "rxd", ":same"}, {"this", "none", "this"}); set_verb_code(#8, ":same", {"return args[1];"});'
    )
    prelude = PRELUDE + (
        ' g = [1 -> 2, 2 -> {1, 2}, "a" -> [1 -> 1]]; h = ["Ab" -> 1, 3 -> "x", #4 -> 0]; b = true;'
        " p = new_waif(); q = create(this, 1);"
    )
    results = Generator.results + ", g, h, b, `{p.q, q.q} ! ANY'"
    names = {"M": "gh", "K": "ijst", "B": "b", "W": "pq", "I": INTEGERS}  # noqa: RUF012
    literals = {  # noqa: RUF012
        "M": ["[]", "[1 -> 1, 2 -> 2, 3 -> 3]", '["a" -> {}, "ABC" -> []]'],
        "K": ["1", "1", "2", "3", '"a"', '"A"', '"ab"', "#4", "E_PERM", "1.0", "4294967297"],
        "B": ["true", "false"],
        "W": ["«new_waif()»", "p"],
        "I": [*map(str, [2**63 - 1, 1 - 2**63, 2**62, 2**32, 3037000500, 63, 64]), "(-9223372036854775807 - 1)"],
    }
    expressions = {  # noqa: RUF012
        "M": [
            *[
                "[<K> -> <X>]",
                "[<K> -> <X>, <K> -> <X>]",
                "<M>[<K>..<K>]",
                "[<K> -> <X>, 2 -> 2][^..$]",
                "«mapdelete(<M>, <K>)»",
            ],
            *["(g = <M>)", "(h = «mapdelete(h, <K>)»)", "<W>.q", "«this:same(<M>)»", "(<X> ? <M> | <M>)"],
            *["`<M> ! ANY => <M>'", "[1 -> g, 2 -> g]", "(<M> || <M>)"],
        ],
        "K": ["<I>", "<S>", "«this:same(<K>)»"],
        "B": ["(b = <B>)", "(<B> && <B>)", "(<X> ? <B> | <I>)", "«this:same(<B>)»"],
        "W": ["(q = <W>)", "«p:same(<W>)»"],
        "I": [
            *[f"(<I> {operator} <I>)" for operator in ("&.", "|.", "^.", "<<", ">>")],
            *["(<I> << 62)", "(<I> >> 1)", "(~<I>)", "(<I> % 7)", "(<I> % -7)", "(<I> / <I>)", "(<I> ^ <I>)"],
            *["(<X> in <M>)", "(<S> in <S>)", "(<B> in <L>)", "(<B> == <I>)", "(<X> != <B>)", "(<M> == <M>)", "(!<M>)"],
            *["«length(<M>)»", "«maphaskey(<M>, <K>)»", "«abs(<I>)»", "(<W> == <W>)", "(<B> < <B>)", "«toint(<F>)»"],
        ],
        "L": ["(<L> + <L>)", "(<L> + <X>)", "(l = l + <X>)", "<L>[^..<I>]", "«mapkeys(<M>)»", "«mapvalues(<M>)»"],
        "S": ["<S>[^]", "<S>[^..$]", "«toliteral(<M>)»", "«tostr(<B>, <M>)»"],
        "F": ["(<F> % <F>)"],
        "O": [
            "<M>[<K>]",
            "<M>[<K>]",
            "g[1]",
            "<L>[^]",
            "(g[<K>] = <X>)",
            "g[2][1]",
            "<B>",
            # The real server finds that an empty map has no ends one tick later.
            *["(<M> || [1 -> 2])[^]", "(<M> || [1 -> 2])[$]"],
        ],
    }
    statements = [  # noqa: RUF012
        *["g[<K>] = <X>;", "h[<K>] = <X>;", "g = <M>;", "h = g;", "x = g;", "g = «mapdelete(g, <K>)»;"] * 2,
        *["g[2][1] = <X>;", 'g["a"][<K>] = <X>;', "g[2] = l;", "l = g[2];", "g[2] = {@g[2], <X>};", "h = g[<K>];"],
        *[
            "g[1] = g;",
            "l[1] = g;",
            "l[1][<K>] = <X>;",
            "g[g ? ^ | 1] = <X>;",
            "h[h ? $ | 1] = <X>;",
            "g[<K>..<K>] = <M>;",
        ],
        *["{g, h} = {h, g};", "l = l + <L>;", "m = m + <X>;", "l = <L> + l;", "l[^..1] = <L>;", "b = <B>;"],
        *["<W>.q = <M>;", "p.q[<K>] = <X>;", "q.q[1][1] = <X>;", "g = p.q;", "this.p = g;", "true = <X>;"],
        *["x[<K>] = <X>;", "l = «mapkeys(g)»;", "log = {@log, g, h};", "log = {@log, <I>};", "j = <I>;"],
    ]

    def fill(self, template, depth):
        # The real server cuts the ends of a range to 32 bits after it has checked them, and reads wild memory.
        return super().fill(template.replace("<I>..<I>]", "<I> % 5..<I> % 5]").replace("^..<I>", "^..<I> % 5"), depth)

    def place(self):
        return super().place().replace("<I>", "<I> % 5")

    def expression(self, kind, depth):
        pick, roll = self.pick, self.random.random()
        if kind in "XO" and roll < 0.25:
            kind = pick("MMMBBK")
        elif kind in "MB" and roll < (0.15 if self.untyped else 0.025):
            return super().expression("X", depth)
        elif kind == "X" or (kind in "ILSFO" and roll > 0.45):
            return super().expression(kind, depth)
        if depth > 0 and self.random.random() < (0.3 if kind in "KW" else 0.7):
            return self.fill(pick(self.expressions[kind]), depth)
        return pick(pick([self.names, self.literals])[kind]) if kind in self.names else super().expression(kind, 0)

    def statement(self, depth):
        pick, roll = self.pick, self.random.random()
        if roll < 0.35:
            return self.guarded(pick(self.statements))
        if roll < 0.5 and depth > 0:
            names = pick(["x, y", "x, k", "i, s", "x", "x, x", "g, h", "s"])
            items = pick(["<M>", "<M>", "g", "<L>", "l", "<S>"])
            head = pick([f"for {names} in ({items})"] * 9 + [f"for {names[0]} in [{2**63 - 3}..{2**63 - 1}]"])
            return self.loop(head, names[0], "endfor", depth)
        return super().statement(depth)
