// $set_utils: lists used as sets.
object SET_UTILS
  name: "set utilities"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  override description = "Verbs for lists without duplicates. \"help $set_utils\" lists them.";

  verb "union" (this none this) owner: WIZARD flags: "rxd"
    "union(set, ...) => what is in any of them.";
    {?result = {}, @others} = args;
    for item in ($list_utils:append(@others))
      result = setadd(result, item);
    endfor
    return result;
  endverb

  verb "intersection" (this none this) owner: WIZARD flags: "rxd"
    "intersection(set, ...) => what is in all of them.";
    {?result = {}, @others} = args;
    for other in (others)
      result = this:difference(result, this:difference(result, other));
    endfor
    return result;
  endverb

  verb "diff*erence" (this none this) owner: WIZARD flags: "rxd"
    "difference(set, other, ...) => what is in the first and in none of the others.";
    {result, @others} = args;
    for item in ($list_utils:append(@others))
      result = setremove(result, item);
    endfor
    return result;
  endverb

  verb "exclusive_or xor" (this none this) owner: WIZARD flags: "rxd"
    "xor(set, ...) => what is in exactly one of them.";
    result = seen = {};
    for item in ($list_utils:append(@args))
      result = item in seen ? setremove(result, item) | {@result, item};
      seen = setadd(seen, item);
    endfor
    return result;
  endverb

  verb "contains" (this none this) owner: WIZARD flags: "rxd"
    "contains(set, other, ...) => whether the first holds everything in the others.";
    {?whole = {}, @others} = args;
    return !this:difference(this:union({}, @others), whole);
  endverb

  verb "equal" (this none this) owner: WIZARD flags: "rxd"
    "equal(set, set) => whether they hold the same items, in any order.";
    {first, second} = args;
    return this:contains(first, second) && this:contains(second, first);
  endverb
endobject
