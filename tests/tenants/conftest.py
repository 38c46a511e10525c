from tests.store.databases import location, postgres, store

__all__ = ["location", "postgres", "store"]
