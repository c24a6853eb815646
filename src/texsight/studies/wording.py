"""The results' records as text for people, in a terminal or in the report."""

from texsight.batch.outcomes import Record
from texsight.report import agreement

WORDS = {
    *("stimulus", "source", "condition", "question", "observer", "metric", "against", "measure"),
    *("way", "favourite", "verdict", "reason"),
}

_TITLES = {"mos": "MOS", "dmos": "DMOS", "count": "n", "pearson": "R"}


def brief(record: Record) -> dict[str, str]:
    """An interval follows its value."""
    if "metric" in record:
        return {"against": record["against"]} | agreement.brief(record)
    row = {}
    for name, value in record.items():
        if name.endswith("_low"):
            high = record[f"{name.removesuffix('_low')}_high"]
            title = f"{_title(name.removesuffix('_low'))} 95%"
            row[title] = "-" if value is None else f"{value:z.2f} to {high:z.2f}"
        elif not name.endswith("_high"):
            row[_title(name)] = _cell(name, value)
    return row


def _title(name: str) -> str:
    return _TITLES.get(name, name.replace("_", " "))


def _cell(name: str, value: object) -> str:
    if not isinstance(value, float):
        return "-" if value is None or value == "" else str(value)
    if name == "p":
        return "<.001" if value < 0.001 else f"{value:.3f}"
    if name in ("outlying", "favourite_share"):
        return f"{value:.1%}"
    decimals = 0 if name.endswith("_ms") else 3 if name == "pearson" else 2
    return f"{value:z.{decimals}f}"
