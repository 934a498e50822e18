"""Orders to the box, and who gives them: the gamepad, the panel, the schedule and the command line."""
