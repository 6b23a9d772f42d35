"""The object database. Every change goes through `Database`, so that the journal sees it."""
