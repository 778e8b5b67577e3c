"""The ways into the typesetter: nbconvert's exporter, and the options for a notebook alone."""
