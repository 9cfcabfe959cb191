"""The drawer's panels, one a file."""
