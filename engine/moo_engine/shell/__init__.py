"""All that the kernel and the terminal share: cells, magics, completion and views."""
