"""The HTTP API, a module for each part. `docs/api.md` describes it."""
