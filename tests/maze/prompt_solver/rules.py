"""Recognises which rules a prompt states."""

import re

from .text import UnstatedRuleError, find

_BLOCKED = "block|受阻"
_EVEN_BLOCKED = "blocked or not|blocked ones?|or not it is blocked|受阻"
_FALLS = "(falls|drops|down|lower.*) by 1|loses 1|减1"
_POISON_COUNTER = "poison counter|中毒计数"
_SPEED_COUNTER = "speed counter|速度计数"
_DURATION = "duration|持续步数"
_REPLACES = "replac|cancel|overwrit|取代|清除|覆盖"
_SPENDS = "spen[dt]|used? .*up|lost|消耗|用掉|失去"
_CAPPED = ("restores|adds|rises|恢复|加到|回升", "maximum|上限")
_FROM_NEXT_MOVE = "next move|does not change|下一步|耗时不变"

# A rule is stated if one line has all of its cues. Each cue stands for a clause that the walk
# relies on, so that rewording passes and dropping a clause does not.
CUES = {
    "directions": (r"\bup\b|向上", r"\bdown\b|向下", r"\bleft\b|向左", r"\bright\b|向右"),
    "time": ("time|clock|用时|计时|耗时", "normal|正常", r"(?<!\d)0", _EVEN_BLOCKED),
    "wall": ("wall|墙", _BLOCKED, "in place|stays|not leave|原地|不离开"),
    "matching keys": ("key|钥匙", "lock|锁", "material|材质"),
    "any key": (r"any (of the )?key|keys are alike|任何钥匙|任意一把|钥匙没有区别", "lock|锁"),
    "door": (
        "door|门",
        "closed|关",
        _BLOCKED,
        _SPENDS,
        "for good|stays open|never clos|开|不会再关",
    ),
    "once": ("object|物件", "only once|used up|twice|一次|两次|失效", _BLOCKED),
    "key": ("key|钥匙", "picked up|picks up|taken and added|collects|捡|拾|获得这把"),
    "chest": ("chest|宝箱", _SPENDS, "never blocks|walked over|not blocked|不挡路|走过|不算受阻"),
    "chest retry": ("chest|宝箱", "later|each time|以后|每次"),
    "trap": ("trap|陷阱", "damage|伤害", "health|健康值"),
    "potion": ("potion|药水", "dr[iu]nk|喝", "even|whether|即使|不论|也不例外"),
    "medicine": ("medicine room|药房", *_CAPPED, "used|使用|用掉"),
    "healing": ("healing potion|治疗药水", *_CAPPED),
    "poison": (
        _POISON_COUNTER,
        _DURATION,
        _REPLACES,
        "no poison|neither hurts|不造成伤害|没有毒伤|不伤人",
        "not fall|no poison countdown|nor counts down|不减少|不扣减|不倒数",
    ),
    "poison tick": (_POISON_COUNTER, _EVEN_BLOCKED, "object|物件", "health|健康值", _FALLS),
    "antidote": ("antidote|解毒药水", _POISON_COUNTER, "0|零", "that move|这一步"),
    "idle antidote": ("antidote|解毒药水", "nothing|no effect|没有(用|效果)|不起"),
    "haste": ("haste|加速", "fast|快速", _SPEED_COUNTER, _DURATION, _REPLACES, _FROM_NEXT_MOVE),
    "slow": ("slow potion|减速", _SPEED_COUNTER, _DURATION, _REPLACES, _FROM_NEXT_MOVE),
    "speed tick": (_SPEED_COUNTER, _EVEN_BLOCKED, _FALLS, "potion set|药水.*设定", "normal|正常"),
    "goal": ("goal|终点", "not (end|stop)|still made|不会.*(结束|停下)|继续"),
    "death": ("health|健康值", "dies|dead|death|死亡", _BLOCKED, "below 0|at 0|negative|低|为负"),
    "time after death": ("dead|death|fatal|死", "time|clock|耗时|计时|用时", "counter|计数"),
}
_PATTERNS = {rule: [re.compile(cue, re.I) for cue in cues] for rule, cues in CUES.items()}
_COSTS = {
    "normal": r"(\d+) at normal|正常时\D*(\d+)|(?:adds|gains|costs|增加|耗时) ?(\d+)",
    "fast": r"(\d+) at fast|快速时\D*(\d+)",
    "slow": r"(\d+) at slow|缓慢时\D*(\d+)",
}


class Rules:
    def __init__(self, lines: list[str]):
        self._lines = lines
        self._found: dict[str, str | None] = {}

    def line(self, rule: str) -> str | None:
        """The line that states a rule, if any does."""
        if rule not in self._found:
            cues = _PATTERNS[rule]
            stating = (line for line in self._lines if all(cue.search(line) for cue in cues))
            self._found[rule] = next(stating, None)
        return self._found[rule]

    def need(self, rule: str) -> str:
        line = self.line(rule)
        if line is None:
            raise UnstatedRuleError(f"the walk needs the rule {rule!r}, which is not stated")
        return line

    def cost(self, speed: str) -> int:
        return int(find(_COSTS[speed], self.need("time")))
