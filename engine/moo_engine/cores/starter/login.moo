// $login: what happens before a connection has a player.
object LOGIN
  name: "login screen"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  property welcome_message (owner: WIZARD, flags: "r") = {"Welcome. Type: connect NAME PASSWORD"};
  // Whether visitors may make their own players, and how many players there may be before they may not.
  property create_enabled (owner: WIZARD, flags: "r") = 1;
  property max_players (owner: WIZARD, flags: "r") = 500;
  override description = "It answers connections that have not logged in.";

  verb "handle" (this none this) owner: WIZARD flags: "rxd"
    "handle(word, ...) => the player to log in as, or 0. Here `player' is a negative number for the connection.";
    if (caller != #0)
      raise(E_PERM);
    endif
    {?command = "", ?name = "", @rest} = args;
    password = $string_utils:from_list(rest, " ");
    if (name && length(command) > 1 && index("connect", command) == 1)
      who = this:find_player(name);
      if (valid(who) && $wiz_utils:check_password(who, password))
        return who;
      endif
      notify(player, "Either there is no such player, or that is the wrong password.");
    elseif (name && length(command) > 1 && index("create", command) == 1)
      if (!this.create_enabled || length(players()) >= this.max_players)
        notify(player, "New players are made by the wizard here. Ask for a name and a password.");
      elseif (problem = this:name_problem(name))
        notify(player, problem);
      elseif (!password)
        notify(player, "Choose a password too: create NAME PASSWORD");
      else
        who = $wiz_utils:make_player(name, "")[1];
        $wiz_utils:set_password(who, password);
        return who;
      endif
    elseif (command in {"quit", "@quit"})
      boot_player(player);
    else
      for line in (this.welcome_message)
        notify(player, line);
      endfor
      if (this.create_enabled)
        notify(player, "New here? Type: create NAME PASSWORD");
      endif
    endif
    return 0;
  endverb

  verb "find_player" (this none this) owner: WIZARD flags: "rxd"
    "find_player(name) => the player with exactly that name, in any case, or $failed_match. Aliases do not count.";
    {name} = args;
    for who in (players())
      if (who.name == name)
        return who;
      endif
    endfor
    return $failed_match;
  endverb

  verb "name_problem" (this none this) owner: WIZARD flags: "rxd"
    "name_problem(name [, who]) => why who, or a new player, may not have that name; \"\" if they may.";
    {name, ?who = $failed_match} = args;
    if (typeof(name) != STR || length(name) > 40 || !match(name, "^[a-z][a-z0-9_.-]*$"))
      return "A name is a letter from A to Z, then up to 39 letters, digits, dots, hyphens or underscores.";
    elseif (name in {"me", "here", "you"} || !(this:find_player(name) in {who, $failed_match}))
      return tostr("The name ", name, " is taken.");
    endif
    return "";
  endverb
endobject
