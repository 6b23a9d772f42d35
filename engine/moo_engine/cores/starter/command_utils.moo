// $command_utils: matching, prompting and pacing, for verbs that players type.
object COMMAND_UTILS
  name: "command utilities"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  override description = "Verbs for writing commands. \"help $command_utils\" lists them.";

  verb "object_match_failed" (this none this) owner: WIZARD flags: "rxd"
    "object_match_failed(result, name) => whether a match found no single object. If so, it tells the player why.";
    {result, name} = args;
    if (valid(result))
      return 0;
    elseif (result == $ambiguous_match)
      player:tell("More than one thing here is called \"", name, "\".");
    elseif (!name)
      player:tell("You need to name an object.");
    elseif (name[1] in {"#", "$"})
      player:tell("There is no object ", name, ".");
    else
      player:tell("There is no \"", name, "\" here.");
    endif
    return 1;
  endverb

  verb "player_match_failed" (this none this) owner: WIZARD flags: "rxd"
    "player_match_failed(result, name) => the same, for $string_utils:match_player.";
    {result, name} = args;
    if (!valid(result))
      player:tell("\"", name, "\" is the name of ", result == $ambiguous_match ? "more than one" | "no", " player.");
    endif
    return !valid(result);
  endverb

  verb "match_owned" (this none this) owner: WIZARD flags: "rxd"
    "match_owned(name [, \"w\"]) => the object so named if the player controls it (or it is writable); else it says why not.";
    {name, ?or_writable = ""} = args;
    what = player:my_match_object(name);
    if (this:object_match_failed(what, name))
      return $failed_match;
    elseif (!$perm_utils:controls(player, what) && !(or_writable && what.w))
      player:tell("Permission denied: ", $string_utils:nn(what), " belongs to ", $string_utils:nn(what.owner), ".");
      return $failed_match;
    endif
    return what;
  endverb

  verb "parse_names" (this none this) owner: WIZARD flags: "rxd"
    "parse_names(\"brass lamp,lamp\") => {name, aliases}. With \"name:alias,alias\" the name is not an alias too.";
    {text} = args;
    colon = index(text, ":");
    aliases = $list_utils:map_arg($string_utils, "trim", $string_utils:explode(text[colon + 1..$], ","));
    aliases = $list_utils:setremove_all(aliases, "");
    return {colon ? $string_utils:trim(text[1..colon - 1]) | (aliases ? aliases[1] | ""), aliases};
  endverb

  verb "read" (this none this) owner: WIZARD flags: "rxd"
    "read([what to ask for]) => the next line that the player types. Typing @abort ends the task.";
    {?prompt = "a line of input"} = args;
    if (prompt)
      player:tell("[Type ", prompt, ", or @abort.]");
    endif
    if ($guard:_is_watching())
      raise(E_PERM, "Only a command that the player typed may read their input");
    endif
    "With no argument, read() works only in the task of the player's latest command, so no fork can listen in.";
    line = $perm_utils:controls(caller_perms(), player) ? read(player) | read();
    if ($string_utils:trim(line) == "@abort")
      player:tell("Aborted.");
      kill_task(task_id());
    endif
    return line;
  endverb

  verb "read_lines" (this none this) owner: WIZARD flags: "rxd"
    "read_lines([prompt?]) => the lines that the player types before a lone dot. A line starting .. loses one dot.";
    {?prompt = 1} = args;
    set_task_perms(caller_perms());
    if (prompt)
      player:tell("[Type some lines. End with \".\" on a line by itself, or give up with @abort.]");
    endif
    lines = {};
    while ($string_utils:trimr(line = this:read("")) != ".")
      lines = {@lines, index(line, "..") == 1 ? line[2..$] | line};
    endwhile
    return lines;
  endverb

  verb "yes_or_no" (this none this) owner: WIZARD flags: "rxd"
    "yes_or_no([question]) => 1 or 0, asking until the player answers.";
    {?question = ""} = args;
    set_task_perms(caller_perms());
    while (1)
      player:tell(question, question ? " " | "", "[Type yes or no.]");
      answer = $string_utils:trim(this:read(""));
      if (answer && (index("yes", answer) == 1 || index("no", answer) == 1))
        return answer[1] == "y";
      endif
    endwhile
  endverb

  verb "running_out_of_time" (this none this) owner: WIZARD flags: "rxd"
    "running_out_of_time() => whether this task should suspend soon.";
    return ticks_left() < 4000 || seconds_left() < 2;
  endverb

  verb "suspend_if_needed" (this none this) owner: WIZARD flags: "rxd"
    "suspend_if_needed([seconds [, message, ...]]) => whether it had to suspend. Call it in a long loop.";
    {?seconds = 0, @message} = args;
    if (!this:running_out_of_time())
      return 0;
    elseif (message)
      player:tell(@message);
    endif
    "The waiting task must count against the caller's limit, not the wizard's.";
    set_task_perms(caller_perms());
    suspend(seconds);
    return 1;
  endverb
endobject
