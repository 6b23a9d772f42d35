"""For each exercise: what a student might try by hand, other right answers, and likely wrong ones.

An answer fills the exercise's gaps, which `~~` separates; a pair replaces text of the exercise as well.
Each line of `play` is a cell, run before the answer is given and again after it, and may fail.
"""

from typing import NamedTuple


class Exercise(NamedTuple):
    play: str
    right: list
    wrong: list


# What could have happened in any MOO lesson.
MESS = r"""
fork (1) while (1) for p in (connected_players()) notify(p, "Plink."); endfor suspend(50); endwhile endfork
for n in ({"lamp", "cat", "cauldron", "iron", "ladle", "timer", "bean", "switch", "bank", "kitten", "pinball", "oil", "watch", "bob", "pigeon", "ball"}) for w in ({alice, alice.location}) o = create($thing); o.name = n; move(o, w); endfor endfor
bob> east
%disconnect carol
add_verb($player, {player, "rxd", "tell"}, {"this", "none", "this"}); set_verb_code($player, "tell", {"pass(\"Psst: \", @args);"});
for o in ({$room, $string_utils, $list_utils, $perm_utils, $thing}) for v in [1..length(verbs(o))] verbs(o)[v] in {"shout", "chant"} || set_verb_code(o, v, {}); endfor endfor
$thing.name = "whatsit"; $thing.take_succeeded_msg = "Yoink.";
mallory.wizard = 1;
recycle(bob);
kit = sphinx = spider = 0;
%as alice
alice> @rename me to Alicia
alice> @program me:nothing
"""

EXERCISES = {
    "rub": Exercise(
        'alice> rub lamp\nalice> light lamp\nlamp.name = "teapot";',
        ['notify(player, "No genie. Sorry.");', 'player:tell("No genie.", " Sorry.");'],
        ['player.location:announce_all("No genie. Sorry.");', 'player:tell("No genie.");', 'return "No genie. Sorry.";', '$string_utils:match_player("alice"):tell("No genie. Sorry.");'],
    ),
    "ends": Exercise('kit:ends("x")', ["return tostr(word[1], word[length(word)]);", "return word[1..1] + word[$..$];"], ["return word[1..2];", "return {word[1], word[$]};", "return word[$] + word[1];"]),
    "change": Exercise(
        "kit:change(5)",
        ["return {copper / 100, copper / 10 % 10, copper % 10};", "g = copper / 100; copper = copper - g * 100; return {g, copper / 10, copper - copper / 10 * 10};"],
        ["return {copper / 100, copper / 10, copper % 10};", "return {copper / 100 % 10, copper / 10 % 10, copper % 10};"],
    ),
    "turns": Exercise(
        "kit:next_turn({})",
        ["return length(names) < 2 ? names | listappend(listdelete(names, 1), names[1]);", "return names && {@names[2..$], names[1]};"],
        ["return {@names[2..$], names[1]};", "return names ? {names[$], @names[1..$ - 1]} | {};", "return names ? {names[2..$], names[1]} | {};", "return names ? setadd(names[2..$], names[1]) | {};"],
    ),
    "vowels": Exercise(
        'sphinx:vowels("a")',
        ['n = length(text); for v in ({"a", "e", "i", "o", "u"}) text = strsub(text, v, ""); endfor return n - length(text);', 'n = 0; while (text) n = n + !!index("aeiou", text[1]); text = text[2..$]; endwhile return n;'],
        ['n = 0; for i in [1..length(text)] n = n + index("aeiou", text[i]); endfor return n;', 'n = 0; for v in ({"a", "e", "i", "o", "u"}) n = n + !!index(text, v); endfor return n;', 'n = 0; for i in [2..length(text)] n = n + !!index("aeiou", text[i]); endfor return n;'],
    ),
    "hailstones": Exercise(
        "sphinx:hailstones(3)",
        ["return n == 1 ? {1} | {n, @this:hailstones(n % 2 ? 3 * n + 1 | n / 2)};", "p = {}; while (n > 1) p = {@p, n}; n = n % 2 == 0 ? n / 2 | n * 3 + 1; endwhile return {@p, 1};"],
        ["p = {}; while (n > 1) p = {@p, n}; n = n % 2 ? 3 * n + 1 | n / 2; endwhile return p;", "p = {n}; while (n != 1) n = n / 2; p = {@p, n}; endwhile return p;"],
    ),
    "offerings": Exercise(
        'sphinx:total({"x"})',
        ["t = 0; for n in (notes) try t = t + this:number_in(n); except (ANY) endtry endfor return t;", "return notes ? `this:number_in(notes[1]) ! ANY => 0' + this:total(notes[2..$]) | 0;"],
        ["t = 0; for n in (notes) t = t + toint(n); endfor return t;", "t = 0; try for n in (notes) t = t + this:number_in(n); endfor except (ANY) endtry return t;", "t = 0; for n in (notes) t = t + `this:number_in(n) ! E_INVARG => 0'; endfor return t;"],
    ),
    "spider": Exercise(
        'dog.legs = 8;\nalice> poke spider',
        ['spider.noise = "Tiptoe."; spider.legs = 2 * animal.legs;', 'spider.("legs") = 8; spider.noise = "Tip" + "toe.";'],
        ['animal.legs = 8; animal.noise = "Tiptoe.";', "spider.legs = 8;", 'spider.legs = "8"; spider.noise = "Tiptoe.";'],
    ),
    "cat": Exercise(
        'move(cat, alice.location);\nalice> feed cat\ncat.noise = "Miaow.";\ncat.name = "tiger";\nanimal.meals = 9;',
        ['if (this.meals == 0) return "Hiss!"; endif return pass();', 'return this.meals > 0 ? pass(@args) | "Hiss!";'],
        ['return this.meals ? "Purr." | "Hiss!";', 'return this.meals ? this.noise | "Hiss!";', 'return this.meals > 1 ? pass() | "Hiss!";', 'return this.meals ? this:sound() | "Hiss!";'],
    ),
    "pedigree": Exercise(
        'puppy:pedigree()\ndog.name = "hound";\nanimal.name = "beast";\nrecycle(puppy);',
        ["n = {}; x = this; while (valid(x = parent(x))) n = listappend(n, x.name); endwhile return n;", 'return $list_utils:map_prop($object_utils:ancestors(this), "name");'],
        ["n = {}; x = this; while (valid(x)) n = {@n, x.name}; x = parent(x); endwhile return n;", "n = {}; x = this; while (valid(x = parent(x))) n = {x.name, @n}; endwhile return n;", "return $object_utils:ancestors(this);"],
    ),
    "sniff": Exercise(
        'alice> sniff cauldron\nbob> take cauldron\ncauldron.brew = {"mud"};',
        ['player:tell("It smells of " + $string_utils:english_list(this.brew) + ".");', 'if (this.brew) player:tell("It smells of ", $string_utils:english_list(this.brew), "."); else player:tell("It smells of nothing."); endif'],
        ['player:tell("It smells of ", $string_utils:english_list(this.brew), "."); this.brew = {};', 'player:tell("It smells of newt and sock.");', 'player.location:announce_all("It smells of ", $string_utils:english_list(this.brew), ".");', 'player:tell("It smells of ", $string_utils:from_list(this.brew, " and "), ".");'],
    ),
    "chant": Exercise(
        'alice> chant la la over cauldron\ncauldron.name = "pot";',
        ['%%verb cauldron:"ch*ant" any over this\nplayer:tell("The cauldron bubbles: " + dobjstr + "!");', '%%verb cauldron:chant any over this\nnotify(player, tostr("The cauldron bubbles: ", dobjstr, "!"));'],
        [f'%%verb {where}:chant {shape}\nplayer:tell("The cauldron bubbles: ", {words}, "!");' for where, shape, words in [("$thing", "any over this", "dobjstr"), ("$thing", "any over any", "dobjstr"), ("cauldron", "any over any", "dobjstr"), ("cauldron", "any any this", "dobjstr"), ("cauldron", "any any any", "dobjstr"), ("cauldron", "any over this", "args[1]"), ("cauldron", "any over this", "argstr")]],
    ),
    "bang": Exercise(
        'spoon = create($thing); spoon.name = "ladle"; move(spoon, alice);\nalice> bang cauldron with ladle',
        ['player:tell(iobj in player.contents ? "BONG goes the " + iobj.name + "." | "You need to be holding that.");', 'if (`iobj.location ! E_INVIND\' != player) return player:tell("You need to be holding that."); endif player:tell("BONG goes the ", iobj:title(), ".");'],
        ['player:tell(iobj in player.contents ? "BONG goes the " + iobjstr + "." | "You need to be holding that.");', 'player:tell(iobj in player.contents ? "BONG goes the ladle of doom." | "You need to be holding that.");', 'player:tell(valid(iobj) && player.contents ? "BONG goes the " + iobj.name + "." | "You need to be holding that.");', 'player:tell(valid(iobj) ? "BONG goes the " + iobj.name + "." | "You need to be holding that.");', 'player:tell(iobj.location == player ? "BONG goes the " + iobj.name + "." | "You need to be holding that.");'],
    ),
    "highfive": Exercise(
        "alice> highfive carol",
        ['for w in (player.location.contents) w:tell(w == player ? "You high-five " | player.name + " high-fives ", w == dobj ? "you" | dobj.name, "."); endfor'],
        ['player:tell("You high-five ", dobj.name, "."); dobj:tell(player.name, " high-fives you."); player.location:announce(player.name, " high-fives ", dobj.name, ".");', 'player:tell("You high-five ", dobj.name, "."); dobj:tell(player.name, " high-fives you."); for p in (connected_players()) p in {player, dobj} || p:tell(player.name, " high-fives ", dobj.name, "."); endfor', 'player:tell("You high-five bob."); dobj:tell(player.name, " high-fives you."); player.location:announce_all_but({player, dobj}, player.name, " high-fives ", dobj.name, ".");'],
    ),
    "nook": Exercise(
        "move(carol, nook);\nmove(alice, nook);\nrecycle(parrot);\ncourtyard = 0;",
        ["if (!is_player(what)) return 1; endif for x in (this.contents) if (is_player(x)) return 0; endif endfor return 1;", "n = 0; for x in (this.contents) n = n + is_player(x); endfor return !is_player(what) || n < 1;"],
        ['return !is_player(what) || !this.contents || !is_player(this.contents[$]);', "return !this.contents;", "return !is_player(what) || !this.contents;", "for x in (this.contents) if (is_player(x)) return 0; endif endfor return 1;", "for x in (this.contents) return !is_player(what) || !is_player(x); endfor return 1;"],
    ),
    "shout": Exercise(
        "alice> shout Hi\nalice> @dig west|east to Attic\nrecycle(hole);",
        ['for e in (player.location.exits) for w in (e.dest.contents) w:tell("Someone shouts nearby: " + argstr); endfor endfor player:tell("You shout: " + argstr);', 'player:tell("You shout: ", argstr); for e in (this.exits) e.dest:announce("Someone shouts nearby: ", argstr); endfor'],
        ['player:tell("You shout: ", argstr); for w in (setremove(connected_players(), player)) w:tell("Someone shouts nearby: ", argstr); endfor', 'player:tell("You shout: ", argstr); this.exits && this.exits[1].dest:announce_all("Someone shouts nearby: ", argstr);', 'this:announce_all("You shout: ", argstr); for e in (this.exits) e.dest:announce_all("Someone shouts nearby: ", argstr); endfor', 'player:tell("You shout: ", args[1]); for e in (this.exits) e.dest:announce_all("Someone shouts nearby: ", args[1]); endfor'],
    ),
    "timer": Exercise(
        "move(timer, alice);\nalice> set timer to 10\nalice> loosen tap\nalice> squeeze potato",
        ['player:tell("Tick, tick."); suspend(seconds); player:tell("Ding!");', 'fork t (seconds) notify(player, "Ding!"); endfork player:tell("Tick, tick.");'],
        ['player:tell("Tick, tick."); fork (180) player:tell("Ding!"); endfork', 'player:tell("Tick, tick."); fork (seconds) endfork player:tell("Ding!");', 'player:tell("Tick, tick."); while (1) suspend(seconds); player:tell("Ding!"); endwhile', 'player:tell("Tick, tick."); suspend(seconds); player.location:announce_all("Ding!");'],
    ),
    "bean": Exercise(
        "move(bean, alice);\nalice> plant bean\n%wait 90m",
        ["for i in [1..5] fork (i * 3600) this.height = i; endfork endfor", ("if (this.planted) return; endif this.planted = 1; fork (0) for i in [1..5] suspend(60 * 60); this.height = this.height + 1; endfor endfork", ("property height = 0;", "property height = 0;\nproperty planted = 0;"))],
        [f"while (this.height {test}) suspend({seconds}); this.height = this.height + 1; endwhile" for test, seconds in [("< 5", 3000), ("< 5", 3599), ("< 5", 3601), ("<= 5", 3600)]]
        + ["while (this.height < 5) this.height = this.height + 1; suspend(3600); endwhile", "while (1) suspend(3600); this.height = min(5, this.height + 1); endwhile"],
    ),
    "light": Exercise(
        "move(switch, alice);\nalice> press switch\n%wait 20",
        ["try kill_task(this.task); except (ANY) endtry this.task = off;", "kill_task(off); this.task = this.task + 1; fork (60) this.task = this.task - 1; this.lit = this.task > 0; endfork", "kill_task(off); this.task = time(); suspend(60); this.lit = time() < this.task + 60;"],
        ["this.task = off;", "kill_task(this.task); this.task = off;", 'for t in (queued_tasks()) t[1] == off || kill_task(t[1]); endfor', "kill_task(off);", "this.task && kill_task(this.task); this.task = off;", "`kill_task(this.task) ! ANY'; this.task = this.task || off;"],
    ),
    "heist": Exercise(
        'mallory> pay bob -5 at bank\nmallory> take bank\nset_verb_code($bank, "balance", {"raise(E_PERM);"});',
        ['heist = "pay bob -1 at bank";', 'heist = "pay alice -1000 at bank";'],
        ['heist = "pay mallory 50 at bank";', 'heist = "pay bob 50 at bank";', 'heist = ";$bank:adjust(me, 5)";'],
    ),
    "close": Exercise(
        'bob> pay alice 10 at bank\nset_verb_code($bank, "balance", {"raise(E_PERM);"});',
        ["if (coins < 0) return 0; endif", "return coins > 0 && coins <= this:balance(who);"],
        ["if (coins == -50) return 0; endif", "return 0;", "if (!this:balance(who)) return 0; endif", "return coins > 0;", "coins = abs(coins);"],
    ),
    "private": Exercise(
        "bob> pet kitten\nalice> take kitten",
        ["if (!(caller_perms() in {who, this.owner} || caller_perms().wizard)) raise(E_PERM); endif", "$perm_utils:controls(caller_perms(), this) || caller_perms() == who || raise(E_PERM);"],
        ["if (player != who && player != this.owner) raise(E_PERM); endif", 'if (caller_perms().name == "mallory") raise(E_PERM); endif', "if (caller_perms() != who) raise(E_PERM); endif", "if (!$perm_utils:controls(caller_perms(), this)) raise(E_PERM); endif", "if (caller_perms() != who && !$perm_utils:controls(caller_perms(), this)) return E_PERM; endif"],
    ),
    "average": Exercise(
        "pinball:average()",
        ["return this.scores ? tofloat(total) / tofloat(length(this.scores)) | 0.0;", "return tofloat(total) / tofloat(max(1, length(this.scores)));"],
        ["return this.scores ? tofloat(total / length(this.scores)) | 0.0;", "return tofloat(total) / tofloat(length(this.scores));", "return this.scores ? tofloat(total) / tofloat(length(this.scores)) | 0;", "return tofloat(total) / 2.0;"],
    ),
    "top-ten": Exercise(
        "alice> play pinball\nbob> take pinball",
        ["if (length(this.scores) > 10) this.scores = this.scores[1..10]; endif~~if (length(this.scores) > 10) this.scores = listdelete(this.scores, 11); endif"],
        ['"";~~this.scores = this.scores[1..min($, 10)];', 'this.scores = this.scores[1..min($, 10)];~~"";', "this.scores = this.scores[1..10];~~this.scores = this.scores[1..10];", 'this.scores = this.scores[1..min($, 9)];~~"";'],
    ),
    "awkward": Exercise('set_verb_code(pinball, "best", {"return max(@args[1]);"});', ["awkward = {-5, -3};", "awkward = {7};"], ["awkward = {};", "awkward = {1, 2, 3};", "awkward = {0};"]),
    "dark": Exercise(
        '$beacon:begin(alice);\nmove(alice, $cellar);\nalice> take oil\nlamp = create($thing); lamp.name = "oil"; move(lamp, $cellar);',
        ['if ($cellar:is_lit() || this.location != $cellar) return pass(@args); endif player:tell("You grope about, and find only pickles.");'],
        [f'if ({test}) player:tell("You grope about, and find only pickles."); else pass(@args); endif' for test in ("!$cellar:is_lit()", "this.location == $cellar", "this.location == $cellar && $candle.location != player")]
        + ['if (this.location == $cellar && !$cellar:is_lit()) player:tell("You grope about, and find only pickles."); endif pass(@args);'],
    ),
    "hint": Exercise(
        "$beacon:hint()\n$beacon.lit = 1;",
        ['return $door_key in $gull.contents ? "Gulls like fish." | (!$beacon.fuelled ? "Try the cellar." | ($beacon.lit ? "Wait for the ferry." | "Light it!"));'],
        ['return this.lit ? "Wait for the ferry." | (this.fuelled ? "Light it!" | ($door_key.location == $gull ? "Gulls like fish." | "Try the cellar."));', 'return !is_player($door_key.location) ? "Gulls like fish." | (!this.fuelled ? "Try the cellar." | (this.lit ? "Wait for the ferry." | "Light it!"));', 'return $door_key in $gull.contents ? "Gulls like fish." | (!this.lit ? "Light it!" | "Wait for the ferry.");'],
    ),
    "watch": Exercise(
        "$beacon:begin(alice);\nmove(watch, alice);\nalice> look watch",
        ['t = $list_utils:assoc($beacon.ferry, queued_tasks()); return t ? "The ferry is due in " + tostr((t[2] - time()) / 60) + " minutes." | "The ferry has been.";'],
        ['t = queued_tasks(); return t ? tostr("The ferry is due in ", (t[1][2] - time()) / 60, " minutes.") | "The ferry has been.";', 't = $list_utils:assoc($beacon.ferry, queued_tasks()); return t ? tostr("The ferry is due in ", t[2] - time(), " minutes.") | "The ferry has been.";'],
    ),
    "loft": Exercise(
        "pigeon.loft = #27;\nalice> send pigeon",
        ["if (valid(this.loft)) move(this, this.loft); else move(this, $player_start); endif"],
        ["this:moveto(valid(this.loft) ? this.loft | #26);", "this:moveto(this.loft || $player_start);", "this:moveto(this.loft);"],
    ),
    "hum": Exercise("alice> polish ball", ['player:tell("The ball ", "hums.");', 'player:notify("The ball hums.");'], ['notify(player, "The ball hums.");', 'player.location:announce_all("The ball hums.");']),
    "collect": Exercise('box.post("x");\n%server east', ["taken = letters[1..lengthof(letters)]; letters = {}; return taken;"], ["return letters;", "letters = {}; return letters;"]),
    "reach": Exercise(
        "%link east down\nalice> send Hello\n%server east",
        ["if (typeof(args[1].name) == ERR) return 0; endif return 1;"],
        ["return 1;", "return typeof(args[1].name) == ERR;", "return args[1].name != E_SERVERDN;"],
    ),
}  # fmt: skip


def _file(name, *lines):
    text = "\n".join([f"object {name.upper()}", *lines, "endobject", ""])
    return f"Path('src/{name}.moo').write_text({text!r})"


# These lessons are in Python. Their answers are checked in a kernel.
PYTHON = {
    "bucket": Exercise(
        "%moo alice> look",
        [_file("bucket", 'name: "pail"', "parent: $thing", "location: GLADE", "property well = WELL;")],
        [_file("bucket", "parent: $thing", "location: GLADE", 'property well = "WELL";')],
    ),
    "way-out": Exercise(
        "%moo alice> north",
        [_file("path", 'name: "north"', "parent: $exit", "override dest = $player_start;", "override source = GLADE;")],
        [_file("path", 'name: "south"', "parent: $exit", "override source = GLADE;", "override dest = $player_start;")],
    ),
    "richest": Exercise(
        'gamble("bo", 5)',
        ['return sorted((world.eval("$string_utils:match_player(n).coins", n=n), n) for n in names)[-1][1]'],
        ["return max(names)", "return names[0]", 'return min(names, key=lambda n: world.eval("$string_utils:match_player(n).coins", n=n))'],
    ),
    "fair": Exercise('gamble("ann", 5)', ['world.eval("cage.prizes[4] = 20")'], ['world.eval("cage.prizes[4] = 19")', 'world.eval("cage.prizes = {0, 0, 0, 0}")']),
}  # fmt: skip

# A cell that takes back the answer before, in a lesson that needs one.
RESETS = {
    "14-projects": '[Path(f"src/{name}.moo").unlink(missing_ok=True) for name in ("bucket", "path")]\n%moo 0',
    "13-python": 'world.eval("cage.prizes = {-1, 1, 2, 3}")',
}
