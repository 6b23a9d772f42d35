define SYSOBJ = #0;
define ROOT = #1;
define ROOM = #2;
define WIZARD = #3;
