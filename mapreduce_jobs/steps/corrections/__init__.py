"""Put the values that a researcher gives in the place of the rules' own."""
