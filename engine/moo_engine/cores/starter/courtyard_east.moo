// From the courtyard to the garden.
object COURTYARD_EAST
  name: "east"
  parent: EXIT
  owner: WIZARD
  readable: true

  override aliases = {"east", "e", "gate"};
  override source = COURTYARD;
  override dest = GARDEN;
  override leave_msg = "The gate squeals as you push through.";
  override oleave_msg = "goes east, through the gate.";
endobject
