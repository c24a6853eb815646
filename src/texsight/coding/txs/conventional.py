"""What `compress` makes of a picture."""

from dataclasses import replace

from texsight.coding.calibration import judges_for
from texsight.coding.compressing import out_of_reach
from texsight.coding.results import Compressed
from texsight.coding.search import Search
from texsight.coding.settings import Settings
from texsight.coding.subject import Subject
from texsight.errors import ImageError


class Conventional:
    """One search, which can be taken up again for AVIF alone."""

    def __init__(self, subject: Subject, settings: Settings) -> None:
        self._subject, self._files = subject, dict[int, bytes]()
        self._search = Search.of(subject, judges_for(settings).of(subject), settings)
        best = self._finished(self._search)
        if best is None:
            raise ImageError(out_of_reach(self._search))
        self.best = best

    def avif(self) -> Compressed | None:
        """No other format makes blank places so cheap. None for a drawing or a strict target."""
        if self.best.lossless and not self.best.kept:
            return None
        if self.best.format == "avif" and not self.best.kept:
            return self.best
        search = self._search
        variants = [each for each in search.variants if each.format == "avif" and each.lossy]
        trials = [each for each in search.trials if each.variant in variants]
        self._subject = replace(self._subject, source=None)
        return self._finished(replace(search, variants=variants, trials=trials))

    def _finished(self, search: Search) -> Compressed | None:
        limit = search.judge.limit
        for trial, data in search.advance(self._subject, limit):
            if trial is search.best(limit) or (trial.quality and trial.load <= limit):
                self._files[id(trial)] = data
        best = search.best(limit)
        return Compressed.of(search, best, self._files[id(best)]) if best else None
