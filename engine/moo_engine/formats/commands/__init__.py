"""Objects as commands to paste into a MOO, as LambdaCore's `@dump` prints them."""
