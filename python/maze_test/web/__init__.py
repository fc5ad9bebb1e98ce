"""The playground that `maze-test serve` runs. Private, and so are its addresses under /api."""
