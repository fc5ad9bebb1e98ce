"""The pangram lookup puzzle: decode a sentence of tokens, and find the word that it lacks."""

from maze_test.pangram._key import key_summary
from maze_test.pangram._options import Feature
from maze_test.pangram._puzzle import Puzzle, random_words
from maze_test.pangram._task import PangramTask

__all__ = ["Feature", "PangramTask", "Puzzle", "key_summary", "random_words"]
