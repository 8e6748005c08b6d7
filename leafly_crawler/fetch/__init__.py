"""A request and its answer, for any host: live through the gate, or from an archive."""
