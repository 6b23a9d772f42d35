"""The magics. Every module here is searched for them."""
