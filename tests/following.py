"""Running the tracker and the readers by themselves."""

import numpy as np

from footfall.core.base.progress import Meter
from footfall.core.footage import open_clip
from footfall.core.footage.shot_detection import overviews
from footfall.core.networks.loading import pose_network
from footfall.core.pipeline.observing.observe import Request, observe
from footfall.core.settings import CaptureOptions, Settings
from footfall.core.tracking.cast import Piece, Track
from footfall.core.tracking.handover import Followed, cast_of
from footfall.core.tracking.readers import read_again
from footfall.core.tracking.tracker import Tracker
from support import as_pictures


def cast_in(rgbs, network=None, fps=30):
    network = network or pose_network(None)
    seen = list(overviews(as_pictures(rgbs, fps)))
    clip = seen[0].picture.clip
    tracker = Tracker(network, clip.size)
    for overview in seen:
        tracker.see(overview)
    tracker.end_shot()
    followed = Followed(0, np.inf, tracker.tracklets, tracker.read_times, tracker.complete)
    return cast_of([followed], tuple(one.cut for one in seen if one.cut), clip, network)[0]


def people_in(rgbs, network=None, fps=30):
    return cast_in(rgbs, network, fps).keypoints


def observed(video, settings=None, people=None, **options):
    return observe(open_clip(video), None, Request(CaptureOptions(**options), settings or Settings(), people), Meter())


def read_on(bodies, clip, kind):
    """What a reader of this kind finds on each body, in one pass over the clip."""
    tracks = [Track(body, np.zeros((len(body.times), 2, 2))) for body in bodies]
    pieces = [Piece(track, np.ones(len(track.foci), bool), np.zeros(0), 0, np.inf) for track in tracks]
    return [results["part"] for results in read_again(clip, [(piece, {"part": kind}) for piece in pieces], abs)]
