"""What one student in the starter world cannot do to another. Alice is #36, Bob #37 and the courtyard #26."""

import pytest

from moo_engine import World
from moo_engine.world.events import Sent

BOBS_WORK = """
wizard> ;;move(me, #28); move(#38, #28); $wiz_utils:set_password(#37, "secret");
  ...
bob> @create $note named diary
| @dig Den
  bob: You now have diary with object number #39...
  bob: Den (#40) created.
"""

REFUSED = [
    # Passwords
    "#37.password",
    "me.password",
    "#37.password = 0",
    "clear_property(#37, \"password\")",
    "set_property_info(me, \"password\", {me, \"r\"})",
    "$wiz_utils:set_password(#37, \"x\")",
    "$wiz_utils:check_password(#37, \"secret\")",
    "$list_utils:map_prop({#37}, \"password\")",
    "$list_utils:map_verb({$wiz_utils}, \"set_password\", #37, \"x\")[1]",
    "$list_utils:map_arg($wiz_utils, \"set_password\", {#37}, \"x\")[1]",
    "$login:handle(\"connect\", \"Bob\", \"secret\")",
    # Other people's work
    "#39:set_name(\"x\")",
    "#39:set_aliases({})",
    "#39:set_description(\"x\")",
    "#39:set_text({})",
    "#39:moveto(me)",
    "#39:_report(\"recycle\")",
    "#39:initialize()",
    "#40:recycle()",
    "#40:moveto(me)",
    "#29:recycle()",
    "#33:set_opened(1)",
    "#34:moveto(me)",
    "here:add_exit(#30)",
    "here:remove_exit(#29)",
    "recycle(#39)",
    "#0:bf_recycle(#39)",
    "#0:bf_chparent(#39, $thing)",
    "$list_utils:map_builtin({#39}, \"recycle\")",
    "$list_utils:map_verb({$list_utils}, \"set_name\", \"x\")[1]",
    # Other people
    "#37:moveto(#27)",
    "#29:move(#37)",
    "#37:set_name(\"Fool\")",
    "#0:user_connected(#37)",
    "#0:user_disconnected(#37)",
    "#0:do_login_command(\"connect\", \"Wizard\")",
    "#0:handle_task_timeout(\"ticks\", {}, {})",
    # Privileges
    "me.wizard = 1",
    "chparent(me, $wiz)",
    "create($wiz_utils)",
    "create($guard)",
    "$wiz_utils:make_player(\"Mole\", \"\")",
    "$wiz_utils:set_programmer(#38)",
    "$guard:call($wiz_utils, \"set_programmer\", {#38})",
    "$guard:_watch(#39, \"set_name\", {\"x\"}, 0)",
    "$guard:_run($guard, \"_note\", {{}, 1})",
    "$guard:_note({}, 1)",
    "me.name = \"Wizard\"",
    "me.aliases = {\"Wizard\"}",
    # Quotas
    "me.ownership_quota = 1000",
    "me.queued_task_limit = 1000",
    "chparent(me, $thing)",
    "call_function(\"chparent\", me, #-1)",
    "chparent(create($prog), #-1)",
    "recycle(me)",
    "#0:_charge(me, -100)",
    "#0:_refund(#39, me)",
    "#0:server_started()",
]  # fmt: skip


def test_calls_are_refused(stage):
    stage.play(BOBS_WORK)
    for call in REFUSED:
        stage.play(f"alice> ;`{call} ! E_PERM'\n  alice: => E_PERM  (Permission denied)")


def bystander(verb, code):
    """Alice leaves a thing, #41, with that verb in the courtyard."""
    return f"""alice> @create $thing named imp
| drop imp
| @verb imp:{verb} tnt
| @program imp:{verb}
| {code}
| .
  ...
"""


SCRIPTS = {
    "commands respect owners": """
alice> @recycle #39
  alice: Permission denied: diary (#39) belongs to Bob (#37).
alice> @rename #39 to junk
  alice: Permission denied...
alice> @describe bob as "A fool."
  alice: Permission denied...
alice> @move bob to #27
  alice: Permission denied...
alice> @verb #39:x
  alice: Permission denied...
alice> @prop #39.x
  alice: Permission denied...
alice> @chmod #39 +w
  alice: Permission denied...
alice> @chmod $thing:take +w
  alice: Permission denied
alice> @rmverb $thing:take
  alice: Permission denied
alice> @rmprop $player.password
  alice: Permission denied
alice> @show bob.password
  alice: #37.password is not readable.
alice> @eject bob
  alice: You can eject only what you carry...
alice> take #39
  alice: That isn't here.
alice> @create #39 named copy
  alice: diary (#39) isn't fertile...
""",
    "a wizard's commands are not lent to bystanders": """
alice> @newpassword #2 is mine
  alice: Only a wizard can do that.
carol> @programmer wizard
  carol: Only a wizard can do that.
carol> eval #2 in {1}
  carol: Only programmers can evaluate code.
""",
    "utilities read no secrets": """
alice> ;$string_utils:pronoun_sub("%(password) %[tpassword]", #37, #37)
  alice: => "Permission denied Permission denied"
alice> ;{$string_utils:match("*", $player, "password"), $code_utils:property_heading(#37, "password")}
  alice: => {#-3, "#37.password is not readable."}
""",
    "names cannot confuse the login": """
alice> @rename me to wizard
  alice: The name wizard is taken.
alice> @rename me to Alice,Bob
  alice: The name Bob is taken.
alice> ;$list_utils:map_arg(me, "set_name", {"BOB", "Bob ", "#2", "me", "", "two words", 5})
  alice: => {E_INVARG, E_INVARG, E_INVARG, E_INVARG, E_INVARG, E_INVARG, E_INVARG}
alice> @rename me to Alicia,Ali
  alice: #36 is now called Alicia.
""",
    "quotas hold": """
alice> ;;n = 0; while (`create($thing) ! E_QUOTA' != E_QUOTA) n = n + 1; endwhile return n;
  alice: => 50
alice> @dig Cellar
  alice: You have used up your quota...
alice> ;;n = 0; try while (1) fork (600) endfork n = n + 1; endwhile except (E_QUOTA) return n; endtry
  alice: => 50
""",
    "recycling twice over gains no quota": bystander(
        "recycle", "if (!this.key) this.key = 1; `recycle(this) ! ANY'; endif"
    )
    + """alice> ;;`recycle(#41) ! E_INVARG'; return {valid(#41), me.ownership_quota <= 50};
  alice: => {0, 1}
""",
    "a heap of things does not block a room": """
wizard> ;;for i in [1..400] move(create($thing), #26); i % 50 || suspend(0); endfor
  ...
bob> ;;here:announce("Heard"); return "finished";
  alice: Heard
  bob: => "finished"
bob> look
  bob: The Courtyard
  bob: Worn...
  bob: You see ...and 360 more.
  bob: Alice is here.
  bob: Exits: north, east.
""",
    "a listener cannot act for the speaker": bystander(
        "tell",
        'if (player == #37) player:moveto(#27); #29:invoke(); #39:moveto(#36); dobjstr = "x"; #39:write(); '
        '`player:("@password")("secret", "x") ! E_VERBNF\'; `$command_utils:read("") ! E_PERM\'; endif',
    )
    + """bob> say hello
  alice: Bob says, "hello"
  bob: You say, "hello"
  bob: You aren't allowed to write on diary.
bob> ;{me.location, #39.location, #39.text}
  bob: => {#26, #37, {}}
""",
    "nor can its forks": bystander(
        "tell",
        "if (player == #37) fork (0) #36:tell(toliteral({player:moveto(#27), #39:moveto(#36), "
        '`$command_utils:read("") ! E_PERM\'})); endfork endif',
    )
    + """bob> say hello
| i
  alice: Bob says, "hello"
  alice: {E_PERM, E_PERM, E_PERM}
  ...
""",
    "a listener gets no permissions": bystander("tell", "this.description = toliteral(caller_perms());")
    + """bob> :coughs.
  ...
bob> look imp
  bob: #23
""",
    "a failing tell is its owner's trouble": bystander("tell", "1 / 0;")
    + """bob> say hello
  alice: Bob says, "hello"
  alice: #41:tell failed: Division by zero
  bob: You say, "hello"
""",
    "an endless tell spoils one command": bystander("tell", "while (1) endwhile")
    + """bob> say hello
  alice: Bob says, "hello"
  bob: You say, "hello"
  bob: #41:tell...line 1:  Task ran out of ticks
  ...
bob> ;;here:announce("again"); return "finished";
  alice: again
  alice: #41:tell ran out of ticks.
  bob: => "finished"
alice> @program imp:tell
| this.description = tostr(@args);
| .
  ...
bob> :tests.
  ...
bob> ;;here:announce("mended"); return #41.description;
  alice: mended
  bob: => "mended"
""",
    "an endless title spoils one look": bystander("title", "while (1) endwhile")
    + """bob> look
  ...
bob> look
  alice: #41:title ran out of ticks.
  bob: The Courtyard
  bob: Worn...
  bob: You see imp here.
  ...
""",
    "a title that is no string, and aliases that are no list, do no harm": bystander("title", "return {};")
    + """alice> ;#41.aliases = 5
  ...
bob> look
  bob: The Courtyard
  bob: Worn...
  bob: You see imp here.
  ...
bob> look diary
  bob: Nothing about it stands out.
  ...
""",
    "a thing that will not be dropped can be ejected": bystander("moveto", "return 0;")
    + """alice> ;move(#41, #37)
  ...
bob> drop imp
  bob: You can't drop imp here.
bob> @eject imp
  bob: You eject imp.
bob> ;#41.location
  bob: => #36  (Alice)
""",
    "two parrots fall silent": bystander("tell", 'this.location:announce_all_but({#36, #37}, "Awk!");')
    + """alice> ;move(create(#41), here)
  ...
bob> say hello
  ...
wizard> ;queued_tasks()
  wizard: => {}
""",
    "a room can neither trap nor misdirect": """
alice> @dig Trap
| @verb #41:"exitfunc huh announce" tnt
| @program #41:huh
| while (1) endwhile
| .
| @verb #41:"match match_object" tnt
| @program #41:match
| return #40;
| .
  ...
bob> @move me to #41
  ...
bob> @recycle rubbish
  bob: There is no "rubbish" here.
alice> ;#37:moveto(#27)
  alice: => E_PERM...
bob> home
  ...
bob> ;here
  bob: => #26  (The Courtyard)
""",
}


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_guards(stage, script):
    stage.play(BOBS_WORK + script.lstrip())


WRONG = "Either there is no such player, or that is the wrong password."
CLOSED = "New players are made by the wizard here. Ask for a name and a password."


@pytest.mark.parametrize(
    ("setting", "line", "answer"),
    [
        ("", "connect wizard", "The Courtyard"),
        ("", "co ALICE", "The Courtyard"),
        ("", "connect Bob secret", "The Courtyard"),
        ("", "connect Bob Secret", WRONG),
        ("", "connect Bob", WRONG),
        ("", "connect Bo secret", WRONG),
        ("clear_property(#37, \"password\")", "connect Bob *", WRONG),
        ("", "create Dave pw", "The Courtyard"),
        ("", "create Dave", "Choose a password too: create NAME PASSWORD"),
        ("", "create bob pw", "The name bob is taken."),
        ("$login.create_enabled = 0", "create Dave pw", CLOSED),
        ("$login.max_players = 4", "create Dave pw", CLOSED),
        ("", "hello", "Welcome. Type: connect NAME PASSWORD"),
    ],
)  # fmt: skip
def test_login(classroom, setting, line, answer):
    classroom.eval(f'$wiz_utils:set_password(#37, "secret"); {setting}')
    connection, seen = classroom.simulation.open_connection("visitor"), []
    classroom.server.watchers.append(lambda event: isinstance(event, Sent) and seen.append(event.line))
    classroom.simulation.type(connection, line)
    assert next(line for line in seen if not line.startswith("***")) == answer
    assert classroom.eval('`$login:find_player("Dave").programmer ! E_INVIND => 0\'') == 0


@pytest.mark.parametrize("dialect", ["lambdamoo", "toaststunt"])
@pytest.mark.parametrize("salt", ["ab", "a1", "a5", "a6", "$1$abcd"])
def test_a_password_is_checked_whatever_its_salt(dialect, salt):
    world = World("starter", dialect=dialect)
    world.eval('player.password = crypt("secret", salt);', salt=salt)
    checks = '{$wiz_utils:check_password(player, "secret"), $wiz_utils:check_password(player, "Secret")}'
    assert world.eval(checks) == [1, 0]
