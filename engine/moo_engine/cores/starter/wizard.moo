// The first player. Give it a password before anyone else can reach the world.
object WIZARD
  name: "Wizard"
  parent: WIZ
  owner: WIZARD
  location: COURTYARD
  player: true
  wizard: true
  programmer: true
  readable: true

  override aliases = {"Wizard"};
  override description = "The keeper of this world, with ink on both cuffs.";
  override password = 0;
endobject
