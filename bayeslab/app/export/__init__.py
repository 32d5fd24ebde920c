"""A view without a server: as one file, as a site for a whole tour, or as a figure for notes."""
