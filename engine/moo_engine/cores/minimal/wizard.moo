object WIZARD
  name: "Wizard"
  parent: ROOT
  location: ROOM
  player: true
  wizard: true
  programmer: true
endobject
