"""A folder of results as one page that works offline."""
