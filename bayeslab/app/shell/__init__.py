"""What every page shares: settings, caches, the chart component and the page frame."""
