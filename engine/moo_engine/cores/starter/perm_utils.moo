// $perm_utils: who may change what.
object PERM_UTILS
  name: "permission utilities"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  override description = "Verbs about permissions. \"help $perm_utils\" lists them.";

  verb "controls" (this none this) owner: WIZARD flags: "rxd"
    "controls(who, object) => whether who owns it or is a wizard. Ask about caller_perms(), not `player'.";
    {who, object} = args;
    return valid(who) && valid(object) && (who.wizard || who == object.owner);
  endverb

  verb "apply" (this none this) owner: WIZARD flags: "rxd"
    "apply(\"rw\", \"+x-w\") => \"rx\". A change that starts with neither + nor - replaces the flags.";
    {flags, change} = args;
    if (!change || !index("+-!", change[1]))
      return change;
    endif
    for letter in ($string_utils:char_list(change))
      if (index("+-!", letter))
        adding = letter == "+";
      elseif (!adding)
        flags = strsub(flags, letter, "");
      elseif (!index(flags, letter))
        flags = flags + letter;
      endif
    endfor
    return flags;
  endverb
endobject
