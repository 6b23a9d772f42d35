// $you: stands in for a player in messages, so that one message serves the player and the room.
object YOU
  name: "you"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  property gender (owner: WIZARD, flags: "r") = "2nd";
  property ps (owner: WIZARD, flags: "r") = "you";
  property po (owner: WIZARD, flags: "r") = "you";
  property pp (owner: WIZARD, flags: "r") = "your";
  property pq (owner: WIZARD, flags: "r") = "yours";
  property pr (owner: WIZARD, flags: "r") = "yourself";
  override description = "The second person.";

  verb "say_action" (this none this) owner: WIZARD flags: "rxd"
    "say_action(\"%N %<winds> %t.\" [, who [, thing [, room [, others to skip]]]]): \"You wind ...\" for who, \"Ann winds ...\" for the rest.";
    {message, ?who = player, ?thing = caller, ?where = who.location, ?skipped = {}} = args;
    $guard:call(who, "tell", {$string_utils:pronoun_sub(message, this, thing, where)});
    $guard:call(where, "announce_all_but", {{who, @skipped}, $string_utils:pronoun_sub(message, who, thing, where)});
  endverb

  verb "conjugate" (this none this) owner: WIZARD flags: "rxd"
    "conjugate(\"tries\" or \"is/are\", plural) => the form for \"she\", or for \"you\" and \"they\".";
    {word, plural} = args;
    if (slash = index(word, "/"))
      return plural ? word[slash + 1..$] | word[1..slash - 1];
    elseif (!plural)
      return word;
    elseif (i = word in {"is", "was", "has", "isn't", "wasn't", "hasn't", "doesn't"})
      return {"are", "were", "have", "aren't", "weren't", "haven't", "don't"}[i];
    elseif (match(word, "..ies$"))
      return word[1..$ - 3] + "y";
    elseif (match(word, "%(ss%|sh%|ch%|x%|zz%|o%)es$"))
      return word[1..$ - 2];
    endif
    return match(word, "s$") ? word[1..$ - 1] | word;
  endverb
endobject
