"""A report as one HTML file, with plots, and with the replies and replays of failed items."""

from maze_test.evaluation._reports._html._file import write_html

__all__ = ["write_html"]
