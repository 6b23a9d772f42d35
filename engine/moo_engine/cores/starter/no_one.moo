// $no_one: permissions that allow nothing, for calling code that deserves no trust.
object NO_ONE
  name: "no one"
  parent: ROOT_CLASS
  owner: WIZARD
  readable: true

  property ownership_quota (owner: WIZARD, flags: "r") = 0;
  property queued_task_limit (owner: WIZARD, flags: "r") = 0;
  override description = "It owns nothing, so set_task_perms($no_one) gives up every privilege.";
endobject
