// A toy with a property, a command and an overridden verb: a pattern for your own.
object DIE
  name: "bone die"
  parent: THING
  owner: WIZARD
  location: TOOLBOX
  fertile: true
  readable: true

  property face (owner: WIZARD, flags: "r") = 6;
  override aliases = {"die", "dice"};
  override description = "A yellowed cube that you can roll. To see how it works, type: @list die:roll";

  verb "description" (this none this) owner: WIZARD flags: "rxd"
    "pass() runs the parent's verb of the same name; this one adds to its answer.";
    return tostr("The ", this.face, " is uppermost. ", pass(@args));
  endverb

  verb "roll" (this none none) owner: WIZARD flags: "rd"
    "roll die";
    this.face = random(6);
    player:tell("You roll a ", this.face, ".");
    player.location:announce(player.name, " rolls a ", this.face, ".");
  endverb
endobject
