// $wiz_utils: making players and setting passwords. Every verb refuses all but wizards.
object WIZ_UTILS
  name: "wizard utilities"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  override description = "Verbs that only wizards may call.";

  verb "make_player" (this none this) owner: WIZARD flags: "rxd"
    "make_player(name [, address]) => {player, password}. The address is not kept.";
    {name, @ignored} = args;
    if (!caller_perms().wizard)
      return E_PERM;
    elseif (problem = $login:name_problem(name))
      raise(E_INVARG, problem, name);
    endif
    "An owner of $nothing makes the new object own itself.";
    who = create($player_class, $nothing);
    who.name = name;
    who.aliases = {name};
    "Keep the aliases, so that a player can change them only through set_aliases, which checks them.";
    set_property_info(who, "aliases", {this.owner, "r"});
    set_player_flag(who, 1);
    who.home = $player_start;
    this:set_password(who, password = this:random_password(8));
    move(who, $player_start);
    return {who, password};
  endverb

  verb "set_programmer" (this none this) owner: WIZARD flags: "rxd"
    "set_programmer(player) => 1, or E_NONE if they already are one.";
    {who} = args;
    if (!caller_perms().wizard)
      return E_PERM;
    elseif (!valid(who) || !is_player(who))
      return E_INVARG;
    elseif (!$object_utils:isa(who, $prog))
      chparent(who, $prog);
    elseif (who.programmer)
      return E_NONE;
    endif
    return who.programmer = 1;
  endverb

  verb "set_password" (this none this) owner: WIZARD flags: "rxd"
    "set_password(player, text) => 1. Only a hash is kept, and crypt() reads only the first 8 characters.";
    {who, text} = args;
    if (!caller_perms().wizard)
      return E_PERM;
    endif
    who.password = crypt(text);
    return 1;
  endverb

  verb "check_password" (this none this) owner: WIZARD flags: "rxd"
    "check_password(player, text) => whether that text logs the player in.";
    {who, text} = args;
    if (!caller_perms().wizard)
      return E_PERM;
    endif
    hash = `who.password ! E_PROPNF => "*"';
    if (typeof(hash) != STR || length(hash) <= 2)
      return hash == 0;
    endif
    "ToastStunt refuses some whole hashes as a salt, so pass just the two characters that count.";
    salted = crypt(text, hash[1] == "$" ? hash | hash[1..2]);
    "== ignores case in strings, so use strcmp.";
    return !strcmp(salted, hash);
  endverb

  verb "random_password" (this none this) owner: WIZARD flags: "rxd"
    "random_password(length) => letters and digits that are hard to mistake for one another.";
    if (!caller_perms().wizard)
      return E_PERM;
    endif
    letters = "abcdefghjkmnpqrstuvwxyzABCDEFGHJKMNPQRSTUVWXYZ23456789";
    password = "";
    for i in [1..args[1]]
      password = password + letters[random($)];
    endfor
    return password;
  endverb
endobject
