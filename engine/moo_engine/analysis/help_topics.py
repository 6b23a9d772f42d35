"""The help text for cells, and for MOO's statements and errors."""

TOPICS = {
    "cells": """
A cell is MOO code, run as a wizard. Its variables last, and its final
expression is shown. Between statements, a line may instead be:

    alice> take lamp    a connected player types this
    > look              the current player does; so too for @dig and its like
    %magic              one line; a %%magic has a body, ended by "." or the cell
    lamp?               look at something; lamp?? adds its source
""",
    "values": """
There are six types: integer, float, string, object, error and list. After
b = a, a change to the list or string in b never changes the one in a.

    17   2.5   "text"   #5   E_PERM   {1, "two", {3}}

0, 0.0, "", {}, every object and every error are false; all else is true.
Integers and floats do not mix: convert with tofloat() or toint().
""",
    "operators": """
From those that bind most tightly to those that bind least:

    x.prop  x:verb()  x[i]  x[i..j]
    !  -
    ^
    *  /  %
    +  -
    ==  !=  <  <=  >  >=  in
    &&  ||
    test ? this | that
    =

Comparing strings ignores case. && and || are equally tight. Each gives the
last operand that it looked at, so `"" || "none"` is "none".
`x in list` gives the position of x in the list, or 0 if it is not there.
""",
    "indexing": """
Lists and strings count from 1, and $ in brackets is the last position.

    items[1]   items[$]   text[2..$ - 1]
    items[2] = "new";
    items = {@items, "one more"};

@ splices a list's items into another list or into a call's arguments.
""",
    "scatter": """
A list on the left of = takes a list apart. ? marks an optional target and @
takes the rest. A list of the wrong length raises E_ARGS.

    {who, ?greeting = "Hello", @others} = args;
""",
    "variables": """
Each verb starts with these set:

    this       the object whose verb this is, even if it only inherits it
    player     who typed the command that began the task
    caller     `this` in the calling verb, or the player for a command
    verb       the name that it was called by
    args       a list of its arguments, or of the command's words
    argstr     all of the command after its first word
    dobj, dobjstr, prepstr, iobj, iobjstr    the parts of the command
    INT, FLOAT, STR, OBJ, ERR, LIST          what typeof() gives
""",
    "if": """
Run the first branch whose condition is true.

    if (x > 0)
      return "positive";
    elseif (x < 0)
      return "negative";
    else
      return "zero";
    endif
""",
    "for": """
Run the body for each item of a list, or each integer or object in a range.

    for thing in (player.contents)
      player:tell(thing.name);
    endfor
    for i in [1..10]
      total = total + i;
    endfor
""",
    "while": """
Run the body for as long as the condition is true.

    while (n > 1)
      n = n / 2;
    endwhile
""",
    "break": """
`break` leaves the innermost loop and `continue` starts its next round. To
reach an outer loop, give its name. That of a for loop is its variable, and a
while loop can be given one.

    while outer (1)
      for i in [1..3]
        break outer;
      endfor
    endwhile
""",
    "return": """
End the verb and give its caller a value. A verb that gives none gives 0.

    return this.name;
""",
    "fork": """
Run the body later, as a task of its own with a copy of the variables. A
variable after `fork` gets the task's id, for kill_task().

    fork timer (60)
      player:tell("A minute has passed.");
    endfork
""",
    "try": """
Handle errors, or clean up however the body ends. The variable after `except`
gets {code, message, value, traceback}.

    try
      return thing.weight;
    except error (E_PROPNF, E_PERM)
      player:tell(error[2]);
    endtry

For one expression, a catch is shorter. ANY stands for every error.

    `thing.weight ! E_PROPNF => 0'

`try ... finally ... endtry` runs its last part even after an error or a return.
""",
    "ticks": """
Each operator, assignment, call and test costs a tick. A real server aborts a
command after 30,000 ticks and a forked or resumed task after 15,000, unless
$server_options says otherwise. suspend(0) starts a new allowance.
""",
}

TOPIC_NAMES = {
    **dict.fromkeys(("elseif", "else", "endif"), "if"),
    **dict.fromkeys(("except", "finally", "endtry", "any", "catch"), "try"),
    **dict.fromkeys("this caller args argstr dobj dobjstr prepstr iobj iobjstr".split(), "variables"),
    "endfor": "for",
    "endwhile": "while",
    "endfork": "fork",
    "continue": "break",
    "in": "operators",
}

ERROR_HELP = {
    "E_NONE": "Nothing went wrong. Some verbs give this to say so.",
    "E_TYPE": "An operator or built-in was given a type that it does not take.",
    "E_DIV": "A division or remainder by zero.",
    "E_PERM": "The owner of the running verb may not do that.",
    "E_PROPNF": "The object neither defines nor inherits that property.",
    "E_VERBNF": "The object has no verb of that name with the x bit set.",
    "E_VARNF": "A variable was read before anything was assigned to it.",
    "E_INVIND": "A property or verb was asked of an object that does not exist.",
    "E_RECMOVE": "An object would end up inside itself, or be its own ancestor.",
    "E_MAXREC": "Verb calls were nested too deeply: more than 50, on most servers.",
    "E_RANGE": "An index was outside the list or string.",
    "E_ARGS": "A built-in or a scattering assignment got too few or too many values.",
    "E_NACC": "The destination's accept verb refused a move.",
    "E_INVARG": "An argument had the right type but a value that cannot be used.",
    "E_QUOTA": "A limit was reached: on objects, waiting tasks or the size of a value.",
    "E_FLOAT": "The result would be too large for a float.",
}
