// $guard: keeps one programmer's code from spoiling the world for the others.
object GUARD
  name: "guard"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  // Calls that began and have not ended well, as {object, verb name}, and the task that made each.
  property calls (owner: WIZARD, flags: "r") = {};
  property tasks (owner: WIZARD, flags: "r") = {};
  // A call that takes more ticks than this is slow, and one is begun only with this many to spare.
  property slow_ticks (owner: WIZARD, flags: "r") = 3000;
  property spare_ticks (owner: WIZARD, flags: "r") = 8000;
  override description = "It calls other people's verbs with care, and decides who may move what.";

  verb "call" (this none this) owner: WIZARD flags: "rxd"
    "call(object, verb name, arguments [, default]) => the verb's result, or the default if it misbehaves.";
    "An error can be caught, but an endless loop ends the whole task. So a call is noted before it is made.";
    "If the note is still there next time, the verb runs in a task of its own until it behaves again.";
    {object, name, arguments, ?default = 0} = args;
    if (!caller_perms().wizard)
      raise(E_PERM);
    elseif (!valid(object))
      return default;
    endif
    "Has anyone but a wizard put such a verb on the object or its ancestors?";
    where = object;
    while (valid(where) && !`where.owner.wizard ! E_INVIND' && !(verbs(where) && `verb_info(where, name) ! E_VERBNF'))
      where = parent(where);
    endwhile
    if (!valid(where))
      return default;
    elseif (`where.owner.wizard ! E_INVIND' && (where == object || name in {"tell", "title"}))
      "A wizard's code is trusted. The other verbs call more verbs on the object, which its owner may have overridden.";
      set_task_perms($no_one);
      return `object:(name)(@arguments) ! E_VERBNF => default';
    endif
    noted = {object, name} in this.calls;
    if (ticks_left() > this.spare_ticks && (!noted || this.tasks[noted] == task_id()))
      return this:_watch(object, name, arguments, default);
    elseif (!this:_is_watching())
      "The new task counts against the object's owner. Watched verbs get none, or two parrots would never stop.";
      set_task_perms(object.owner);
      try
        fork (0)
          this:_watch(object, name, arguments, default);
        endfork
      except (E_QUOTA)
      endtry
    endif
    return default;
  endverb

  verb "_watch" (this none this) owner: WIZARD flags: "rxd"
    "Make one call for :call, with a note of it in .calls while it runs.";
    {object, name, arguments, result} = args;
    if (caller != this)
      raise(E_PERM);
    endif
    this:_note({object, name}, task_id());
    ticks = ticks_left();
    try
      result = this:_run(object, name, arguments);
    except error (ANY)
      if (valid(object))
        notify(object.owner, tostr(object, ":", name, " failed: ", error[2]));
      endif
    endtry
    if (ticks - ticks_left() <= this.slow_ticks)
      this:_note({object, name}, 0);
    endif
    return result;
  endverb

  verb "_run" (this none this) owner: WIZARD flags: "rxd"
    "Call a verb with permissions that are worth nothing to it.";
    {object, name, arguments} = args;
    if (caller != this)
      raise(E_PERM);
    endif
    set_task_perms($no_one);
    return object:(name)(@arguments);
  endverb

  verb "_note" (this none this) owner: WIZARD flags: "rxd"
    "Record which task is making a call; 0 forgets the call.";
    {call, task} = args;
    if (caller != this)
      raise(E_PERM);
    endif
    if (i = call in this.calls)
      this.calls = listdelete(this.calls, i);
      this.tasks = listdelete(this.tasks, i);
    endif
    if (task)
      this.calls = {@this.calls, call};
      this.tasks = {@this.tasks, task};
    endif
  endverb

  verb "_is_watching" (this none this) owner: WIZARD flags: "rxd"
    "Is this task inside a verb that nobody asked to run, such as a bystander's tell?";
    for frame in (callers())
      if (frame[1] == this && frame[2] == "_run")
        return 1;
      endif
    endfor
    return 0;
  endverb

  verb "title" (this none this) owner: WIZARD flags: "rxd"
    "title(object) => its title, or its name if its title verb is broken.";
    {?object = this} = args;
    title = object == this ? 0 | this:call(object, "title", {});
    title = typeof(title) == STR ? title | `object.name ! E_INVIND => "something"';
    return title[1..min($, 200)];
  endverb

  verb "invited" (this none this) owner: WIZARD flags: "rxd"
    "invited(who) => whether this task is carrying out a command that who typed.";
    "`player' alone does not prove it: a bystander's tell verb, and any task it forks, has the speaker as `player'.";
    {who} = args;
    {object, name, programmer, definer, typist} = callers()[$];
    if (typist != who || object == #0 || this:_is_watching())
      return 0;
    endif
    "A fork never has this many ticks.";
    return ticks_left() > $server_options.bg_ticks;
  endverb

  verb "may_move" (this none this) owner: WIZARD flags: "rxd"
    "may_move(who, what [, where]) => whether code with who's permissions may move or handle what.";
    {who, what, ?where = $nothing} = args;
    from = what.location;
    if ($perm_utils:controls(who, what))
      return 1;
    elseif (is_player(what))
      "Players move by their own commands. A host may also lead a guest from one of the host's rooms to another.";
      return this:invited(what) || (what == player && $perm_utils:controls(who, from) && $perm_utils:controls(who, where));
    elseif (!valid(from) || !$object_utils:isa(what, $thing))
      return 0;
    elseif ($perm_utils:controls(who, from))
      return 1;
    endif
    "Anyone may handle a thing within reach: carried, lying here, or in an open container that is.";
    if ($object_utils:isa(from, $container) && from.opened && from != player.location)
      from = from.location;
    endif
    return from in {player, player.location} && this:invited(player);
  endverb
endobject
