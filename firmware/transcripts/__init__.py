"""The files that `captionbox caption` writes."""
