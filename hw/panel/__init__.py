"""The contacts, lights and bypass relay on the GPIO header."""
