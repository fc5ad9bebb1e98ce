"""The pangram lookup puzzle: decode a sentence of tokens, and find the word that it lacks."""

from maze_test.pangram._features import Feature
from maze_test.pangram._puzzle import Puzzle, random_words

__all__ = ["Feature", "Puzzle", "random_words"]
