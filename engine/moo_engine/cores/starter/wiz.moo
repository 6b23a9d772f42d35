// $wiz: commands for running the world. The power is in a player's .wizard flag, not in this parent.
object WIZ
  name: "generic wizard"
  parent: PROG
  owner: WIZARD
  readable: true

  // The server enforces only a quota that is an integer, and only a task limit that is not negative.
  override ownership_quota = "unlimited";
  override queued_task_limit = -1;

  verb "@make-player" (any none none) owner: WIZARD flags: "rd"
    "@make-player NAME";
    if (!player.wizard)
      player:tell("Only a wizard can do that.");
    elseif (problem = $login:name_problem(dobjstr))
      player:tell(problem);
    else
      {who, password} = $wiz_utils:make_player(dobjstr, "");
      player:tell($string_utils:nn(who), " created with the password ", password);
    endif
  endverb

  verb "@programmer" (any none none) owner: WIZARD flags: "rd"
    "@programmer PLAYER";
    if (!player.wizard)
      player:tell("Only a wizard can do that.");
    elseif (!$command_utils:player_match_failed(who = $string_utils:match_player(dobjstr), dobjstr))
      player:tell(who.name, $wiz_utils:set_programmer(who) ? " is now" | " is already", " a programmer.");
    endif
  endverb

  verb "@newpassword" (any is any) owner: WIZARD flags: "rd"
    "@newpassword PLAYER is PASSWORD";
    if (!player.wizard)
      player:tell("Only a wizard can do that.");
    elseif (!iobjstr)
      player:tell("Usage: @newpassword PLAYER is PASSWORD");
    elseif (!$command_utils:player_match_failed(who = $string_utils:match_player(dobjstr), dobjstr))
      $wiz_utils:set_password(who, iobjstr);
      player:tell("Password changed for ", who.name, ".");
    endif
  endverb
endobject
