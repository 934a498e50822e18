"""Caption inserters: the Control-A family, and those that take packets."""
