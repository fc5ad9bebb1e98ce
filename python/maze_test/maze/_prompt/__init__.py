"""Writes the text of a maze and a walk, from the catalogues in `maze/locales`."""
