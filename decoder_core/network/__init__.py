"""The speech network, described once for the model builder and for training."""
