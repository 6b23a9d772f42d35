// A container to try: open it, and take the die from it.
object TOOLBOX
  name: "dented toolbox"
  parent: CONTAINER
  owner: WIZARD
  location: WORKSHOP
  readable: true

  override aliases = {"toolbox", "box"};
  override description = "Red, where it still has paint. Something small rattles when the bench shakes.";
  // A thing goes only where its key allows, so this stays in the workshop.
  override key = WORKSHOP;
  override take_failed_msg = "It is bolted to the bench.";
endobject
