"""The variant of compiled code that tools can watch. It is compiled only while one of them is."""
