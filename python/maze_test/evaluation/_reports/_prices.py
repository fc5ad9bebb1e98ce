"""What a model's tokens cost."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from maze_test.errors import OptionError
from maze_test.task.options import ListOf, Number, Option, describe, suggestion

PRICE = Option("price", ListOf(Number(0, 1e9), shortest=2, longest=2), None, "")
Prices = Sequence[float] | Mapping[str, Sequence[float]]
"""One price for every model, or each model's by its name."""


class Price(NamedTuple):
    """For a million tokens, in any one currency. Reasoning is part of the completion."""

    prompt: float
    completion: float


def prices_by_model(prices: Prices | None, models: Collection[str]) -> dict[str, Price]:
    if prices is None:
        return {}
    given = prices if isinstance(prices, Mapping) else dict.fromkeys(models, prices)
    for model in given:
        if model not in models:
            hint = suggestion(str(model), models) or f"; the models are {', '.join(models)}"
            raise OptionError(f"a price is given for {describe(model)}, which has no run{hint}")
    return {model: checked_price(price) for model, price in given.items()}


def checked_price(price: object) -> Price:
    try:
        return Price(*PRICE.check(price))
    except OptionError:
        raise OptionError(
            "a price is two numbers, for a million prompt tokens and a million completion tokens, "
            f"such as 2.5,10; not {describe(price)}"
        ) from None
