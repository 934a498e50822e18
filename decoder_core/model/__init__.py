"""The int8 model files: download, build, check and run."""
