"""The Rust core. Private: its users are the task packages."""

VERSION: str
MAX_SIDE: int
MAX_CELLS: int

# Maze trials

# Pac-Man

# Pangrams

# Replies
