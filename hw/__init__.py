"""One driver for each device, and a strict simulator of it. Bytes and events, no words."""
