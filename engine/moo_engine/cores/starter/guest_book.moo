// A note that anyone can add a line to, and only its owner can erase.
object GUEST_BOOK
  name: "guest book"
  parent: NOTE
  owner: WIZARD
  location: GARDEN
  readable: true

  override aliases = {"book"};
  override description = "A damp book on a chain. Sign it with: write \"your words\" on book";
  override key = GARDEN;
  override take_failed_msg = "The chain is too short.";
  override text = {"Everything here was made with the commands in \"help building\". -- Wizard"};

  verb "wr*ite" (any on this) owner: WIZARD flags: "rd"
    "Keep the latest 50 lines, each signed and of modest length.";
    lines = {@this.text, tostr(dobjstr[1..min($, 200)], " -- ", player.name)};
    this.text = lines[max(1, $ - 49)..$];
    player:tell("You sign the book.");
    player.location:announce(player.name, " signs the book.");
  endverb
endobject
