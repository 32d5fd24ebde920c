"""From a link to a board: drawing, the cache, taking turns, and the route that serves them."""
