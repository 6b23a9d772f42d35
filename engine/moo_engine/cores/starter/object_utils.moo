// $object_utils: questions about an object's family, verbs, properties and place.
object OBJECT_UTILS
  name: "object utilities"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  override description = "Verbs that ask about objects. \"help $object_utils\" lists them.";

  verb "isa" (this none this) owner: WIZARD flags: "rxd"
    "isa(object, class) => whether it is the class or descends from it.";
    {object, class} = args;
    while (typeof(object) == OBJ && valid(object))
      if (object == class)
        return 1;
      endif
      object = parent(object);
    endwhile
    return 0;
  endverb

  verb "isoneof" (this none this) owner: WIZARD flags: "rxd"
    "isoneof(object, classes) => whether it isa any of them.";
    {object, classes} = args;
    for class in (classes)
      if (this:isa(object, class))
        return 1;
      endif
    endfor
    return 0;
  endverb

  verb "ancestors" (this none this) owner: WIZARD flags: "rxd"
    "ancestors(object, ...) => the parent, its parent, and so on.";
    found = {};
    for object in (args)
      while (valid(object = parent(object)))
        found = setadd(found, object);
      endwhile
    endfor
    return found;
  endverb

  verb "descendants descendents" (this none this) owner: WIZARD flags: "rxd"
    "descendants(object) => its children, their children, and so on.";
    found = children(args[1]);
    i = 0;
    while ((i = i + 1) <= length(found))
      found = {@found, @children(found[i])};
    endwhile
    return found;
  endverb

  verb "leaves branches" (this none this) owner: WIZARD flags: "rxd"
    "leaves(object) => those of it and its descendants that have no children. branches(object) => the others.";
    {object} = args;
    found = {};
    for member in ({object, @this:descendants(object)})
      if (!children(member) == (verb == "leaves"))
        found = {@found, member};
      endif
    endfor
    return found;
  endverb

  verb "has_property" (this none this) owner: WIZARD flags: "rxd"
    "has_property(object, name) => whether it has that property, whether or not you may read it.";
    {object, name} = args;
    try
      object.(name);
      return 1;
    except (E_PROPNF, E_INVIND)
      return 0;
    endtry
  endverb

  verb "defines_property" (this none this) owner: WIZARD flags: "rxd"
    "defines_property(object, name) => whether the property is the object's own, not inherited.";
    {object, name} = args;
    return valid(object) && name in properties(object) > 0;
  endverb

  verb "has_verb has_callable_verb" (this none this) owner: WIZARD flags: "rxd"
    "has_verb(object, name) => {the object or ancestor that defines it}, or 0. has_callable_verb needs the x flag too.";
    {object, name} = args;
    while (valid(object))
      info = `verb_info(object, name) ! E_VERBNF';
      if (info && (verb == "has_verb" || index(info[2], "x")))
        return {object};
      endif
      object = parent(object);
    endwhile
    return 0;
  endverb

  verb "defines_verb" (this none this) owner: WIZARD flags: "rxd"
    "defines_verb(object, name) => whether the verb is the object's own, not inherited.";
    return this:has_verb(@args) == {args[1]};
  endverb

  verb "all_properties all_verbs" (this none this) owner: WIZARD flags: "rxd"
    "all_properties(object), all_verbs(object) => the names on it and its ancestors, where you may read them.";
    {object} = args;
    set_task_perms(caller_perms());
    names = {};
    for member in ({object, @this:ancestors(object)})
      names = {@`verb == "all_verbs" ? verbs(member) | properties(member) ! E_PERM => {}', @names};
    endfor
    return names;
  endverb

  verb "locations" (this none this) owner: WIZARD flags: "rxd"
    "locations(object) => where it is, where that is, and so on.";
    {object} = args;
    found = {};
    while (valid(object = object.location))
      found = {@found, object};
    endwhile
    return found;
  endverb

  verb "contains" (this none this) owner: WIZARD flags: "rxd"
    "contains(holder, object) => whether the object is inside the holder, however deep.";
    {holder, object} = args;
    return valid(object) && holder in this:locations(object) > 0;
  endverb

  verb "all_contents" (this none this) owner: WIZARD flags: "rxd"
    "all_contents(object) => everything inside it, however deep.";
    found = args[1].contents;
    for item in (found)
      found = {@found, @this:all_contents(item)};
    endfor
    return found;
  endverb

  verb "connected" (this none this) owner: WIZARD flags: "rxd"
    "connected(object) => whether it is a player who is logged in.";
    return args[1] in connected_players() > 0;
  endverb
endobject
