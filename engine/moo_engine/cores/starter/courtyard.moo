// $player_start: where new players begin.
object COURTYARD
  name: "The Courtyard"
  parent: ROOM
  owner: WIZARD
  readable: true

  override description = "Worn flagstones slope towards a fountain that has never quite worked. Hammering comes from a doorway to the north, and an iron gate stands ajar to the east.";
  override exits = {COURTYARD_NORTH, COURTYARD_EAST};
  override entrances = {WORKSHOP_SOUTH, GARDEN_WEST};
endobject
