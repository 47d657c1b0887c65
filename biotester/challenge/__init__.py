"""The CERLIB continuous challenge, as a Django site. It needs the `challenge` extra."""
