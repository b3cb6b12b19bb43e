"""Tables of simulator runs: reading, checking and writing them."""
