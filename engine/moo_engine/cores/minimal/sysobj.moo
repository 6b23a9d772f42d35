object SYSOBJ
  name: "System Object"
  parent: ROOT
  readable: true

  property root = ROOT;
  property room = ROOM;
  property nothing = #-1;

  verb do_login_command (this none this)
    /* The server calls this with each line typed before login. Returning a player logs them in. */
    if (callers())
      return E_PERM;
    elseif (length(args) < 2 || args[1] != "connect")
      notify(player, "Type: connect NAME");
      return 0;
    endif
    name = args[2];
    for who in (players())
      if (who.name == name)
        return who;
      endif
    endfor
    /* A new name gets a new player, who owns itself and may program. */
    who = create($root, $nothing);
    who.name = name;
    set_player_flag(who, 1);
    who.programmer = 1;
    move(who, $room);
    return who;
  endverb
endobject
