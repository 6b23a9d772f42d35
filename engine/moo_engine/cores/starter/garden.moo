// A room east of the courtyard.
object GARDEN
  name: "The Walled Garden"
  parent: ROOM
  owner: WIZARD
  readable: true

  override description = "Pear trees are trained flat against warm brick. Most of the beds are dug over and empty, waiting for someone with an idea. The gate is to the west.";
  override exits = {GARDEN_WEST};
  override entrances = {COURTYARD_EAST};
endobject
