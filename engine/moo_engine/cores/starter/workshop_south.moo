// From the workshop to the courtyard.
object WORKSHOP_SOUTH
  name: "south"
  parent: EXIT
  owner: WIZARD
  readable: true

  override aliases = {"south", "s"};
  override source = WORKSHOP;
  override dest = COURTYARD;
  override oleave_msg = "goes south.";
endobject
