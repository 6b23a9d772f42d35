// $server_options: settings that the server reads. Call load_server_options() after changing a protect_ one.
object SERVER_OPTIONS
  name: "server options"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  // $guard:invited tells a command from a fork by its ticks, so keep fg_ticks well above bg_ticks.
  property fg_ticks (owner: WIZARD, flags: "r") = 30000;
  property bg_ticks (owner: WIZARD, flags: "r") = 15000;
  property fg_seconds (owner: WIZARD, flags: "r") = 5;
  property bg_seconds (owner: WIZARD, flags: "r") = 3;
  // These send the built-in function to #0:bf_NAME. Only ToastStunt has chparents() and recreate().
  property protect_chparent (owner: WIZARD, flags: "r") = 1;
  property protect_chparents (owner: WIZARD, flags: "r") = 1;
  property protect_create (owner: WIZARD, flags: "r") = 0;
  property protect_recreate (owner: WIZARD, flags: "r") = 1;
  property protect_recycle (owner: WIZARD, flags: "r") = 1;
  override description = "Settings that the server reads.";
endobject
