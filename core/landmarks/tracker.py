"""Following one person from picture to picture."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from ..footage import Picture
from .network import NAMES, PoseNetwork, Reading
from .search import Search, reach
from .track import LONGEST_GAP, Track

STREAMS = 2  # pictures in the network at once; fixed, so that the result does not depend on the machine
_PRESENT = 0.5
_LEAST_SHARPNESS = 0.27  # below it the network has stayed on what the person left behind
_HUMAN_SHARPNESS = 0.5  # a person reaches it in a tenth of the pictures or more; a cow does not
_OFF_CENTRE = 0.12  # of the focus's reach; beyond it the network looks again
_REWIND_BYTES, _REWIND_PICTURES = 200_000_000, 60  # how far back a person is followed from where they were found
_SPRINT = 5  # reaches of the focus a second
_KEEN_SECONDS, _IDLE_STEP_SECONDS = 0.5, 0.12  # every picture is searched at first, then one in each such step


def follow_person(pictures: Iterable[Picture], network: PoseNetwork) -> Track | None:
    """None if there is nobody. Decoding goes on in this thread while others run the network."""
    tracker = _Tracker(network)
    waiting: deque[tuple[Picture, Future[Reading | None]]] = deque()
    with ThreadPoolExecutor(STREAMS) as pool:
        for picture in pictures:
            if len(waiting) == STREAMS:
                tracker.accept(*waiting.popleft())
            waiting.append((picture, pool.submit(_read, network, picture, tracker.expected(picture.time))))
        for picture, future in waiting:
            tracker.accept(picture, future)
    return tracker.track()


def _read(network: PoseNetwork, picture: Picture, focus: np.ndarray | None) -> Reading | None:
    if focus is None:
        return None
    reading = network.read(picture.rgb, focus)
    if reading.presence > _PRESENT and np.linalg.norm(reading.focus - focus, axis=1).max() > _OFF_CENTRE * reach(focus):
        reading = network.read(picture.rgb, reading.focus)
    clear = reading.sharpness(picture.rgb, 0.15) > _LEAST_SHARPNESS
    return reading if clear and reading.presence > _PRESENT else None


class _Tracker:
    def __init__(self, network: PoseNetwork) -> None:
        self._network = network
        self._search: Search | None = None
        self._seen: list[tuple[float, Reading]] = []
        self._sharpness: list[float] = []
        self._missed: list[float] = []
        self._unread: deque[Picture] = deque(maxlen=_REWIND_PICTURES)  # the latest, since the person was last seen
        self._searched_at = -np.inf

    def expected(self, time: float) -> np.ndarray | None:
        """Where to look at this time, if the person is being followed."""
        if self._unread or not self._seen:
            return None
        (before, earlier), (now, latest) = self._seen[-4:][0], self._seen[-1]
        drift = (latest.focus[0] - earlier.focus[0]) * (time - now) / (now - before) if now > before else 0
        return latest.focus + np.clip(drift, -0.5 * reach(latest.focus), 0.5 * reach(latest.focus))

    def accept(self, picture: Picture, future: Future[Reading | None]) -> None:
        reading = future.result() or _read(self._network, picture, self.expected(picture.time)) or self._find(picture)
        if reading:
            self._rewind(reading)
            self._seen.append((picture.time, reading))
            self._sharpness.append(reading.sharpness(picture.rgb, 0))
        else:
            self._missed.append(picture.time)
            self._unread.append(picture)
            if len(self._unread) * picture.rgb.nbytes > _REWIND_BYTES:
                self._unread.popleft()

    def track(self) -> Track | None:
        if not self._seen or np.quantile(self._sharpness, 0.9) < _HUMAN_SHARPNESS:
            return None
        pixels = np.array([reading.pixels for _, reading in self._seen], "f4")
        cues = np.array([reading.cues for _, reading in self._seen], "f4")
        return Track(NAMES, np.array([time for time, _ in self._seen]), pixels, cues, np.array(self._missed))

    def _find(self, picture: Picture) -> Reading | None:
        seen_at, lost = (self._seen[-1][0], self._seen[-1][1].focus) if self._seen else (-np.inf, None)
        if picture.time - seen_at > _KEEN_SECONDS and picture.time - self._searched_at < _IDLE_STEP_SECONDS:
            return None
        self._searched_at = picture.time
        self._search = self._search or Search(self._network, np.array(picture.rgb.shape[1::-1]))
        # A short gap is bridged, so it must not end on somebody else.
        away = picture.time - seen_at
        return self._search.find(picture.rgb, lost, 1 + _SPRINT * away if away <= LONGEST_GAP else np.inf)

    def _rewind(self, reading: Reading) -> None:
        """Follow the person backwards through the pictures in which they were missed."""
        recovered = []
        for picture in reversed(self._unread):
            if not (earlier := _read(self._network, picture, reading.focus)):
                break
            reading = earlier
            recovered.append((self._missed.pop(), reading))
        self._seen += reversed(recovered)
        self._unread.clear()
