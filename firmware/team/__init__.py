"""Several respeakers and several boxes on one programme."""
