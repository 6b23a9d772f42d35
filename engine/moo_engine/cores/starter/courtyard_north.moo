// From the courtyard to the workshop.
object COURTYARD_NORTH
  name: "north"
  parent: EXIT
  owner: WIZARD
  readable: true

  override aliases = {"north", "n"};
  override source = COURTYARD;
  override dest = WORKSHOP;
  override oleave_msg = "goes north.";
endobject
