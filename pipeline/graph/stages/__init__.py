"""The public functions about any graph."""
