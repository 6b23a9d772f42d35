"""The `.moodb` store: a SQLite file that follows a running world. See docs/storage.md."""
