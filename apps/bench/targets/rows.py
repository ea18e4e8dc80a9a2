"""A measurement beside its targets."""

from dataclasses import dataclass, field


@dataclass
class Row:
    name: str
    unit: str
    value: float | None  # None where it could not be measured; `note` then says why.
    lower_is_better: bool = True
    reach: float | None = None
    aim: float | None = None
    floor: float | None = None
    path: str = ""
    megabytes: float | None = None
    peers: dict[str, float] = field(default_factory=dict)
    note: str = ""

    def meets(self, target: float | None) -> bool:
        if self.value is None or target is None:
            return False
        return self.value <= target if self.lower_is_better else self.value >= target

    @property
    def verdict(self) -> str:
        if self.value is None:
            return "not measured"
        if self.reach is None:
            return ""
        return "aim" if self.meets(self.aim) else "reach" if self.meets(self.reach) else "missed"
