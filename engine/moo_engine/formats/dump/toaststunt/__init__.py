"""The text dumps of Stunt and ToastStunt: formats 5 to 17 are read, and 17 is written."""

LATEST = 17
# The format that brought each.
TASK_LOCAL, INTERRUPTED, ANY_THIS, ANONYMOUS, LAST_MOVE, THREADED = 6, 10, 11, 13, 15, 16
