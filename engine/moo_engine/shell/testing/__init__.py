"""`%assert`, `%%test`, and running the files that hold them."""
