"""A report as one HTML file, with plots, and with the replies and replays of failed items."""

from maze_test.evaluation._reports._html._page import report_page

__all__ = ["report_page"]
