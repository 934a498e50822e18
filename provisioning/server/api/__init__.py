"""What boxes and the fleet page may ask of the server. Each caller sees its own organisation alone."""
