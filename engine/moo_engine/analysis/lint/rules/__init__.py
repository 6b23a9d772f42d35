"""The lint rules, a module for each subject. `lint.catalogue` lists them."""
