"""Charts, documents and the page. Nothing here knows a subject or reads a table."""
