// A room north of the courtyard.
object WORKSHOP
  name: "The Workshop"
  parent: ROOM
  owner: WIZARD
  readable: true

  override description = "Half-built machines crowd a long bench under a skylight. One of them is hammering, patiently, on nothing. The courtyard is back to the south.";
  override exits = {WORKSHOP_SOUTH};
  override entrances = {COURTYARD_NORTH};
endobject
