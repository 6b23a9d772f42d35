object ROOM
  name: "The First Room"
  parent: ROOT
  fertile: true
  readable: true

  override description = "A bare room. You can look, say something, or try ;1 + 1";

  verb accept (this none this)
    return 1;
  endverb

  verb announce_all (this none this)
    /* Show a line to every player here. */
    for who in (this.contents)
      if (is_player(who))
        who:tell(@args);
      endif
    endfor
  endverb

  verb announce (this none this)
    /* Show a line to every player here but the one who acted. */
    for who in (setremove(this.contents, player))
      if (is_player(who))
        who:tell(@args);
      endif
    endfor
  endverb

  verb "l*ook" (none none none) flags: "rd"
    player:tell(this.name);
    player:tell(this.description);
    for thing in (setremove(this.contents, player))
      player:tell(thing.name, " is here.");
    endfor
  endverb

  verb say (any any any) flags: "rd"
    player:tell("You say, \"", argstr, "\"");
    this:announce(player.name, " says, \"", argstr, "\"");
  endverb

  verb eval (any any any) flags: "rd"
    /* `;EXPRESSION` shows a value, and `;;STATEMENTS` runs code, with the player's own permissions. */
    set_task_perms(player);
    code = index(argstr, ";") == 1 ? argstr[2..$] | "return " + argstr;
    {compiled, result} = eval(code + ";");
    for line in (compiled ? {"=> " + toliteral(result)} | result)
      notify(player, line);
    endfor
  endverb
endobject
