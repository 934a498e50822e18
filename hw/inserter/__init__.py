"""Caption inserters that speak the Control-A protocol."""
