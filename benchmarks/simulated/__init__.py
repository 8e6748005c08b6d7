"""A site, a clock and a crawler without sockets or sleeping, for `benchmarks.simulation`."""
