"""The streaming decoder."""
