// $list_utils: making, searching, sorting and mapping lists.
object LIST_UTILS
  name: "list utilities"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  override description = "Verbs for lists. \"help $list_utils\" lists them.";

  verb "make" (this none this) owner: WIZARD flags: "rxd"
    "make(n [, value]) => a list of n copies of the value, or of 0.";
    {n, ?value = 0} = args;
    items = {};
    for i in [1..n]
      items = {@items, value};
    endfor
    return n < 0 ? E_INVARG | items;
  endverb

  verb "range" (this none this) owner: WIZARD flags: "rxd"
    "range([first,] last) => {first, ..., last}. The first is 1 by default.";
    {?first = 1, last} = args;
    items = {};
    for i in [first..last]
      items = {@items, i};
    endfor
    return items;
  endverb

  verb "append" (this none this) owner: WIZARD flags: "rxd"
    "append(list, ...) => the lists joined into one.";
    items = {};
    for part in (args)
      items = {@items, @part};
    endfor
    return items;
  endverb

  verb "flatten" (this none this) owner: WIZARD flags: "rxd"
    "flatten(list) => the items of the list and of every list inside it.";
    items = {};
    for item in (args[1])
      items = typeof(item) == LIST ? {@items, @this:flatten(item)} | {@items, item};
    endfor
    return items;
  endverb

  verb "reverse" (this none this) owner: WIZARD flags: "rxd"
    "reverse(list) => the list backwards.";
    items = {};
    for item in (args[1])
      items = {item, @items};
    endfor
    return items;
  endverb

  verb "remove_duplicates" (this none this) owner: WIZARD flags: "rxd"
    "remove_duplicates(list) => the list with only the first of each value.";
    return $set_utils:union({}, args[1]);
  endverb

  verb "compress" (this none this) owner: WIZARD flags: "rxd"
    "compress(list) => the list with each run of equal items cut to one.";
    items = {};
    for item in (args[1])
      if (!items || item != items[$])
        items = {@items, item};
      endif
    endfor
    return items;
  endverb

  verb "setremove_all" (this none this) owner: WIZARD flags: "rxd"
    "setremove_all(list, value) => the list without that value anywhere.";
    {items, value} = args;
    while (i = value in items)
      items = listdelete(items, i);
    endwhile
    return items;
  endverb

  verb "count" (this none this) owner: WIZARD flags: "rxd"
    "count(value, list) => how many times the value is in the list.";
    {value, items} = args;
    return length(items) - length(this:setremove_all(items, value));
  endverb

  verb "swap_elements" (this none this) owner: WIZARD flags: "rxd"
    "swap_elements(list, i, j) => the list with those two items exchanged.";
    {items, i, j} = args;
    return listset(listset(items, items[j], i), items[i], j);
  endverb

  verb "longest shortest" (this none this) owner: WIZARD flags: "rxd"
    "longest(list), shortest(list) => the first of its strings or lists to have that length.";
    {items} = args;
    best = items[1];
    for item in (items)
      if (verb == "longest" ? length(item) > length(best) | length(item) < length(best))
        best = item;
      endif
    endfor
    return best;
  endverb

  verb "find_insert" (this none this) owner: WIZARD flags: "rxd"
    "find_insert(sorted list, value) => the position of the first item greater than the value.";
    {items, value} = args;
    low = 1;
    high = length(items);
    while (low <= high)
      middle = (low + high) / 2;
      if (value < items[middle])
        high = middle - 1;
      else
        low = middle + 1;
      endif
    endwhile
    return low;
  endverb

  verb "sort" (this none this) owner: WIZARD flags: "rxd"
    "sort(list [, keys]) => the list in ascending order of its items, or of a parallel list of keys.";
    {items, ?keys = items} = args;
    sorted = sorted_keys = {};
    for i in [1..length(items)]
      place = this:find_insert(sorted_keys, keys[i]);
      sorted = listinsert(sorted, items[i], place);
      sorted_keys = listinsert(sorted_keys, keys[i], place);
    endfor
    return sorted;
  endverb

  verb "sort_alist" (this none this) owner: WIZARD flags: "rxd"
    "sort_alist(rows [, n]) => the rows sorted by their first, or nth, items.";
    {rows, ?n = 1} = args;
    return this:sort(rows, this:slice(rows, n));
  endverb

  verb "slice" (this none this) owner: WIZARD flags: "rxd"
    "slice(rows [, n]) => the first, or nth, item of each row. With a list of positions, a list from each row.";
    {rows, ?n = 1} = args;
    items = {};
    for row in (rows)
      if (typeof(n) == LIST)
        item = {};
        for i in (n)
          item = {@item, row[i]};
        endfor
      else
        item = row[n];
      endif
      items = {@items, item};
    endfor
    return items;
  endverb

  verb "assoc iassoc assoc_prefix iassoc_prefix" (this none this) owner: WIZARD flags: "rxd"
    "assoc(key, rows [, n]) => the first row whose first, or nth, item is the key, or {}.";
    "iassoc gives its position, or 0. The _prefix forms accept an item that starts with the key.";
    {key, rows, ?n = 1} = args;
    by_prefix = index(verb, "prefix");
    for i in [1..length(rows)]
      if (`by_prefix ? index(rows[i][n], key) == 1 | rows[i][n] == key ! E_TYPE, E_RANGE')
        return verb[1] == "i" ? i | rows[i];
      endif
    endfor
    return verb[1] == "i" ? 0 | {};
  endverb

  verb "random_item random_element" (this none this) owner: WIZARD flags: "rxd"
    "random_item(list) => one of its items.";
    return args[1] ? args[1][random($)] | E_RANGE;
  endverb

  verb "randomly_permute" (this none this) owner: WIZARD flags: "rxd"
    "randomly_permute(list) => the list shuffled.";
    items = {};
    for item in (args[1])
      items = listinsert(items, item, random(length(items) + 1));
    endfor
    return items;
  endverb

  verb "map_prop*erty" (this none this) owner: WIZARD flags: "rxd"
    "map_prop(objects, name) => that property of each.";
    {objects, name} = args;
    "Without this line, anyone could read anything by asking this wizard's verb to do it.";
    set_task_perms(caller_perms());
    values = {};
    for object in (objects)
      values = {@values, object.(name)};
    endfor
    return values;
  endverb

  verb "map_verb" (this none this) owner: WIZARD flags: "rxd"
    "map_verb(objects, name, argument, ...) => the result of calling that verb on each.";
    {objects, name, @arguments} = args;
    set_task_perms(caller_perms());
    values = {};
    for object in (objects)
      values = {@values, object:(name)(@arguments)};
    endfor
    return values;
  endverb

  verb "map_arg*s" (this none this) owner: WIZARD flags: "rxd"
    "map_arg([n,] object, name, argument, ...) => the verb's result for each item of the first, or nth, argument.";
    set_task_perms(caller_perms());
    {n, object, name, @arguments} = typeof(args[1]) == INT ? args | {1, @args};
    values = {};
    for item in (arguments[n])
      values = {@values, object:(name)(@listset(arguments, item, n))};
    endfor
    return values;
  endverb

  verb "map_builtin" (this none this) owner: WIZARD flags: "rxd"
    "map_builtin(list, name) => the result of that built-in function for each item.";
    {items, name} = args;
    set_task_perms(caller_perms());
    values = {};
    for item in (items)
      values = {@values, call_function(name, item)};
    endfor
    return values;
  endverb

  verb "set_name set_aliases set_description describe moveto initialize recycle" (this none this) owner: WIZARD flags: "rxd"
    "$root_class trusts a call from the object itself, and map_verb lets anyone make such a call here.";
    if (!$perm_utils:controls(caller_perms(), this))
      return E_PERM;
    endif
    return pass(@args);
  endverb
endobject
