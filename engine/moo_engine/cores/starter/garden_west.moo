// From the garden to the courtyard.
object GARDEN_WEST
  name: "west"
  parent: EXIT
  owner: WIZARD
  readable: true

  override aliases = {"west", "w", "gate"};
  override source = GARDEN;
  override dest = COURTYARD;
  override oleave_msg = "goes west, through the gate.";
endobject
