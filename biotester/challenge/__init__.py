"""The CERLIB continuous challenge, as a Django site. All but `client` needs the `challenge` extra."""
