"""A worked reply."""

from typing import NamedTuple


class Worked(NamedTuple):
    """The steps that lead to an answer, in the item's language, and the answer block."""

    steps: str
    answer: str

    def reply(self, *, think: bool = False) -> str:
        """Both as one reply. `think` puts the steps inside think tags."""
        if think:
            return f"<think>\n{self.steps}\n</think>\n\n{self.answer}"
        return f"{self.steps}\n\n{self.answer}" if self.steps else self.answer
