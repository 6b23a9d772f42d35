object ROOT
  name: "Root Class"
  fertile: true
  readable: true

  property description = "";

  verb tell (this none this)
    /* Show the arguments to this player, as one line. */
    notify(this, tostr(@args));
  endverb
endobject
