"""Self-distillation of the streaming adapter. Needs the `train` extra."""
