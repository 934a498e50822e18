"""Our own weights: the streaming adapter, the language locks and the feature averages."""
