"""Every command of the starter world, as a player types it."""

import pytest

# The wizard and Carol leave, so that a script shows only two players.
ALONE = """
wizard> ;;move(me, #28); move(#38, #28);
  ...
"""

SCRIPTS = {
    "look and walk": """
alice> look
  alice: The Courtyard
  alice: Worn flagstones...
  alice: Bob is here.
  alice: Exits: north, east.
alice> n
  alice: The Workshop
  alice: Half-built...
  alice: You see dented toolbox here.
  alice: Exits: south.
  bob: Alice goes north.
alice> west
  alice: You can't go that way.
alice> go s nowhere
  alice: The Courtyard
  alice: Worn...
  alice: Bob is here.
  alice: Exits: north, east.
  alice: No exit here is called "nowhere".
  bob: Alice has arrived.
alice> look at bob
  alice: Nothing about it stands out.
alice> look zebra
  alice: There is no "zebra" here.
alice> take zebra
  alice: There is no "zebra" here.
alice> xyzzy
  alice: I don't understand that. Type "help" for the commands.
alice> @exits
  alice: north (#29) leads from The Courtyard (#26) to The Workshop (#27).
  alice: east (#31) leads...
alice> who
  alice: Player                  Idle        Where
  ...
""",
    "talk": """
alice> "Hello
  alice: You say, "Hello"
  bob: Alice says, "Hello"
alice> :waves.
  alice: Alice waves.
  bob: Alice waves.
alice> ::'s hat slips.
  alice: Alice's hat slips.
  bob: Alice's hat slips.
alice> whisper "go to bed" to bob
  alice: You whisper, "go to bed" to Bob.
  bob: Alice whispers, "go to bed"
alice> whisper hello to #38
  alice: Carol isn't here.
""",
    "carry": """
alice> @create $thing named brass lamp,lamp
  alice: You now have brass lamp with object number #39 and parent generic thing (#5).
alice> i
  alice: You are carrying brass lamp.
alice> take lamp
  alice: You already have brass lamp.
alice> drop lamp
  alice: You drop brass lamp.
  bob: Alice drops brass lamp.
bob> drop lamp
  bob: You aren't carrying that.
bob> get brass
  alice: Bob takes brass lamp.
  bob: You take brass lamp.
alice> look bob
  alice: Nothing about it stands out.
  alice: Bob is carrying brass lamp.
bob> give lamp to alice
  alice: Bob gives you brass lamp.
  bob: You give brass lamp to Alice.
bob> inventory
  bob: You aren't carrying anything.
alice> @create $thing named brass bell
  ...
alice> drop brass
  alice: More than one thing here is called "brass".
""",
    "containers": """
alice> north
  ...
alice> take box
  alice: It is bolted to the bench.
alice> take die from box
  alice: Dented toolbox is closed.
alice> open box
  alice: You open dented toolbox.
alice> open box
  alice: Dented toolbox is already open.
alice> look in box
  alice: Red...
  alice: It holds bone die.
alice> take die from box
  alice: You take bone die from dented toolbox.
alice> roll die
  alice: You roll a ...
alice> look die
  alice: The ...@list die:roll
alice> put box in box
  alice: Dented toolbox won't go in dented toolbox.
alice> put me in box
  alice: Alice won't go in dented toolbox.
alice> put die in box
  alice: You put bone die in dented toolbox.
alice> close box
  alice: You close dented toolbox.
wizard> ;#33.open_key = #37
  ...
alice> open box
  alice: Dented toolbox won't open.
""",
    "notes": """
alice> @create $note named card
  ...
alice> write "Back in five" on card
  alice: You write on card.
alice> drop card
  ...
bob> read card
  bob: Back in five
bob> write rubbish on card
  bob: You aren't allowed to write on card.
bob> erase card
  bob: You aren't allowed to erase card.
alice> erase card
  alice: You erase card.
alice> look card
  alice: Nothing about it stands out.
  alice: Nothing is written on it.
carol> write "Nice pears" on book
  wizard: Carol signs the book.
  carol: You sign the book.
carol> read book
  carol: Everything here...
  carol: Nice pears -- Carol
""",
    "dig": """
alice> @dig up to Attic
  alice: You can add exits only to your own rooms...
alice> @dig "Hall"
  alice: Hall (#39) created.
alice> @move me to #39
  alice: Hall
  alice: Nothing about it stands out.
  bob: Alice vanishes.
alice> @describe here as "Long and cold."
  alice: Description set.
alice> @sethome
  alice: Hall is now your home.
alice> @dig north,n|south,s to "Store Room"
  alice: Store Room (#40) created.
  alice: Exit north (#41) leads from Hall (#39) to Store Room (#40).
  alice: Exit south (#42) leads from Store Room (#40) to Hall (#39).
alice> @dig front door|in to #26
  alice: Exit front door (#43) leads from Hall (#39) to The Courtyard (#26).
  alice: There is no way back, because The Courtyard (#26) isn't yours.
alice> front door
  alice: The Courtyard
  ...
alice> home
  alice: Hall
  alice: Long and cold.
  alice: Exits: north, front door.
  bob: Alice goes home.
alice> ;#41.key = #37
  ...
alice> n
  alice: You can't go that way.
alice> @recycle north
  alice: north (#41) recycled.
alice> ;{here.exits, #40.entrances}
  alice: => {{#43}, {}}
bob> @move me to #39
  ...
alice> @eject bob
  alice: You eject Bob.
  bob: The Courtyard
  ...
alice> @recycle here
  alice: The Courtyard
  ...
alice> @audit
  alice: Alice (#36) in The Courtyard (#26)
  alice: Store Room (#40)
  alice: south (#42)
  alice: front door (#43)
  alice: You may create 47 more.
""",
    "eval": """
alice> ;1 + 2
  alice: => 3
alice> ;here
  alice: => #26  (The Courtyard)
alice> ;;x = 2; return {me, x};
  alice: => {#36, 2}
alice> ;for i in [1..2] me:tell(i); endfor
  alice: 1
  alice: 2
  alice: => 0
alice> ;returned = E_PERM
  alice: => E_PERM  (Permission denied)
alice> ;1 +
  alice: Line 1:  syntax error
alice> ;1 / 0
  alice: #-1:Input to EVAL...Division by zero
  ...
carol> ;1
  carol: That is a programmer's command...
""",
    "properties": """
alice> @create $thing named lamp
  ...
alice> @property lamp.lit
  alice: Property added with value 0.
alice> @prop #39."two words" {1, "a b", {#3, E_PERM, -1.5}} r
  alice: Property added with value {1, "a b", {#3, E_PERM, -1.5}}.
alice> @property lamp.secret "genie" ""
  alice: Property added with value "genie".
alice> @property lamp.lit 1
  alice: #39.lit already exists...
alice> @property lamp.bad {1, 2
  alice: I can't read that value: a list needs commas and a closing }
alice> @property lamp.bad two words
  alice: After the value come the flags...
bob> @show #39.secret
  bob: #39.secret is not readable.
alice> @chmod lamp.secret +r
  alice: Flags set to "r".
bob> @show #39.secret
  bob: #39.secret = "genie"  [r] Alice (#36)
alice> @rmprop lamp."two words"
  alice: Property removed.
alice> @rmprop lamp.description
  alice: That property is inherited...
alice> @chmod lamp +f
  alice: Flags set to "f".
alice> @chmod lamp +z
  alice: Objects have the flags...
alice> @rename lamp to "old lamp",lamp
  alice: #39 is now called old lamp.
alice> @chparent lamp to $note
  alice: Parent changed.
alice> @show lamp
  alice: old lamp (#39)
  alice:   Parent:   generic note (#9)
  alice:   Owner:    Alice (#36)
  alice:   Location: Alice (#36)
  alice:   Flags:    f
  alice:   Contents: nothing
  alice:   #39.lit = 0  [rc] Alice (#36)
  alice:   #39.secret = "genie"  [r] Alice (#36)
""",
    "verbs": """
alice> @create $thing named lamp
  ...
alice> @verb lamp:"r*ub polish" this none none
  alice: Verb added (1).
alice> @verb lamp:hide this in front of any rxd
  alice: Verb added (2).
alice> @verb lamp:oops this sideways any
  alice: "sideways" is not a preposition...
alice> @program lamp:rub
| player:tell("Warm.");
| .
  alice: Now programming lamp:rub...
  alice: Verb programmed.
alice> @program lamp:rub
| if (1)
| .
  alice: Now programming...
  alice: Line 2:  syntax error
  alice: Verb not programmed.
alice> @program lamp:rub
| @abort
  alice: Now programming...
  alice: Aborted.
alice> @program lamp:missing
| "Not to be said aloud";
| .
  alice: lamp (#39) defines no verb "missing".
  alice: Ignoring the code...
  alice: Verb not programmed.
alice> polish lamp
  alice: Warm.
alice> @list lamp:r
  alice: #39:"r*ub polish"  this none none  [rd] Alice (#36)
  alice:  1:  player:tell("Warm.");
bob> @list #39:rub without numbers
  bob: #39:"r*ub polish"...
  bob: player:tell("Warm.");
alice> @list lamp:take
  alice: #5:"g*et t*ake"...
  ...
alice> @args lamp:hide any under
  alice: #39:"hide"  any under/underneath/beneath any  [rxd] Alice (#36)
alice> @chmod lamp:hide -r
  alice: Flags set to "xd".
bob> @list #39:hide
  bob: #39:hide is not readable.
alice> @rename lamp:hide to stow
  alice: Verb renamed.
alice> @rmverb lamp:stow this none none
  alice: lamp (#39) defines no verb "stow" with those arguments.
alice> @rmverb lamp:stow any beneath any
  alice: Verb removed.
alice> ;fork (600) endfork
  alice: => 0
alice> @forked
  alice: Task ...
alice> @kill all
  alice: Killed 1 task.
""",
    "an overridden command can pass": """
alice> @create $thing named egg
  ...
alice> @verb egg:take this none none rxd
| @program egg:take
| player:tell("Careful!");
| pass(@args);
| .
| drop egg
  ...
bob> take egg
  alice: Bob takes egg.
  bob: Careful!
  bob: You take egg.
""",
    "a teleporter moves whoever uses it": """
alice> @create $thing named button
| @verb button:push this none none
| @program button:push
| player:moveto(#27);
| .
| drop button
  ...
bob> push button
  bob: The Workshop
  ...
""",
    "a verb can ask a question": """
alice> @create $thing named oracle
| @verb oracle:ask this none none
| @program oracle:ask
| player:tell($command_utils:yes_or_no("Sure?"), $command_utils:read("a wish"));
| .
| drop oracle
  ...
bob> ask oracle
| perhaps
| y
| rain
  bob: Sure? [Type yes or no.]
  bob: Sure? [Type yes or no.]
  bob: [Type a wish, or @abort.]
  bob: 1rain
""",
    "a thing can listen": """
alice> @create $thing named parrot
| @verb parrot:tell tnt
| @program parrot:tell
| index(tostr(@args), "says") && this.location:announce_all("Awk!");
| .
| drop parrot
  ...
bob> say Polly
  alice: Bob says, "Polly"
  alice: Awk!
  bob: You say, "Polly"
  bob: Awk!
""",
    "a dump script pastes": """
alice> @create $thing named tin frog:tin frog,frog
| @prop #39."hop_msg" "%N %<presses> %t and %<startles> %r." rc
| ;;#39.("key") = 0
| ;;#39.("aliases") = {"tin frog", "frog"}
| ;;#39.("object_size") = {0, 0}
| @verb #39:"press" this none none
| @program #39:press
| $you:say_action(this.hop_msg);
| .
  alice: You now have tin frog...
  alice: Property added...
  alice: => 0
  alice: => 0
  alice: => 0
  alice: Verb added (1).
  alice: Now programming...
  alice: Verb programmed.
alice> @gender female
  alice: Your pronouns are she/her.
alice> press frog
  alice: You press tin frog and startle yourself.
  bob: Alice presses tin frog and startles herself.
""",
    "help": """
carol> help
  carol: Type "help" and one of these...
  ...
carol> help build
  carol: Name an object...
  ...
carol> help recycle
  carol: @recycle OBJECT...destroy it
carol> help $room:announce
  carol: #3:"announce"...
  carol: announce(value, ...): tell everything here but the player.
carol> help $perm_utils
  carol: permission utilities (#19)
  carol: Verbs: controls and apply
  ...
carol> help zebra
  carol: There is no help on "zebra"...
""",
    "wizardry": """
wizard> @make-player Dave
  wizard: Dave (#39) created with the password ...
wizard> @make-player dave
  wizard: The name dave is taken.
wizard> @programmer carol
  wizard: Carol is now a programmer.
wizard> @newpassword carol is secret
  wizard: Password changed for Carol.
carol> @password Secret new
  carol: That isn't your old password.
carol> @password secret new
  carol: Password changed.
carol> ;1
  carol: => 1
""",
}


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_commands(stage, script):
    stage.play(ALONE + script.lstrip())


def test_no_command_fails_when_its_arguments_are_missing_or_wrong(classroom):
    wizard = classroom.connect("Wizard")
    classes = ("$player", "$builder", "$prog", "$wiz", "$room")
    names = [names.split()[0].replace("*", "") for name in classes for names in classroom.eval(f"verbs({name})")]
    tails = ["", "x", "#999", '""', "x to y", "#999:x", "me.", "me:", "me:x y z", ", to ,", "x as y", "x named ,", "$"]
    for name in sorted(set(names) - {"@quit", "eval"}):
        for tail in tails:
            wizard.type(f"{name} {tail}\n@abort")
            assert classroom.errors == [], f"{name} {tail}"


def test_quit_disconnects_and_tells_the_room(classroom):
    alice, bob = classroom.connect("Alice"), classroom.connect("Bob")
    alice.seen()
    bob.type("@quit")
    alice.type("look bob")
    assert not bob.connected
    assert alice.seen() == ["Bob has disconnected.", "Nothing about it stands out.", "Bob is asleep."]


def test_a_forked_verb_announces_to_the_room_later(classroom):
    alice = classroom.connect("Alice")
    alice.type("""@create $thing named lamp
drop lamp
@verb lamp:light this none none
@program lamp:light
player.location:announce_all(player.name, " lights the lamp.");
fork (60)
  this.location:announce_all("The lamp gutters out.");
endfork
.""")
    alice.seen()
    alice.type("light lamp")
    assert alice.seen() == ["Alice lights the lamp."]
    classroom.wait(60)
    assert alice.seen() == ["The lamp gutters out."]
