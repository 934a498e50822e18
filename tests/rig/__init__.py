"""A whole site in simulation, around the real `captionbox run` in its own process."""
