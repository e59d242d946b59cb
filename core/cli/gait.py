"""`footfall gait`."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from ..identify.methods import METHODS
from .console import Commands, progress, say
from .options import add_reading

if TYPE_CHECKING:
    from ..identify.findings import VideoWalks


def add_commands(commands: Commands) -> None:
    actions = commands.add_parser("gait", help="tell people apart by their walk").add_subparsers(
        required=True, metavar="ACTION"
    )
    parsers = {}
    for name, run, purpose, words in (
        ("enrol", _enrol, "add a person's walks to a gallery, which is made if need be", ["name"]),
        ("identify", _identify, "say who walks in each video", []),
        ("list", _list, "list a gallery's people", []),
        ("rename", _rename, "give a person another name", ["name", "new_name"]),
        ("remove", _remove, "remove a person, with all their data", ["name"]),
    ):
        parsers[name] = action = actions.add_parser(name, help=purpose)
        action.set_defaults(run=run)
        action.add_argument("gallery", type=Path, metavar="GALLERY")
        for word in words:
            action.add_argument(word, metavar=word.upper())
    for action in (parsers["enrol"], parsers["identify"]):
        action.add_argument("videos", nargs="+", metavar="VIDEO")
        action.add_argument("--method", choices=METHODS, default=METHODS[0], help="enrolling serves both")
        action.add_argument("--preview", type=Path, metavar="FILE.mp4", help="also write the curves over the footage")
        add_reading(action)
    parsers["identify"].add_argument("--json", action="store_true", help="print the whole rankings as JSON")


def _look(args: argparse.Namespace) -> tuple["VideoWalks", ...]:
    from ..formats.movie import check_preview
    from ..formats.outputs import labelled
    from ..identify.findings import look_for_walks
    from ..identify.preview import write_gait_preview

    for video in args.videos if args.preview else ():
        check_preview(args.preview, Path(video))
    with progress("Looking for walks", "videos", False) as show:
        findings = look_for_walks(args.videos, args.fps, args.models, show)
    for number, finding in enumerate(findings, 1):
        if args.preview and finding.located:
            write_gait_preview(finding, labelled(args.preview, f"video{number}") if len(findings) > 1 else args.preview)
    return findings


def _enrol(args: argparse.Namespace) -> None:
    from ..networks.loading import prepare_pose_network

    prepare_pose_network(args.models, outlines=True)
    from ..identify.findings import all_walks
    from ..identify.gallery import check_enrolment, enrol

    check_enrolment(args.gallery, args.name)
    findings = _look(args)
    person = enrol(args.gallery, args.name, all_walks(findings))
    say(*(f"skipped {finding.error}" for finding in findings if finding.error), person.describe())


def _identify(args: argparse.Namespace) -> None:
    from ..networks.loading import prepare_pose_network

    prepare_pose_network(args.models, outlines=True)
    from ..identify.findings import all_walks
    from ..identify.gallery import read_people
    from ..identify.identify import Verdict, identify

    gallery, answers, lines = read_people(args.gallery), [], []
    for finding in (findings := _look(args)):
        verdict = identify(gallery, finding.walks, args.method) if finding.located else Verdict(None, [])
        ranking = [{"name": name, "score": round(score, 3)} for name, score in verdict.ranking]
        answers.append(
            {"video": finding.video, "match": verdict.match, "ranking": ranking}
            | ({"error": finding.error} if finding.error else {})
        )
        lines.append(finding.error or f"{finding.video}: {verdict.describe()}")
    say(*([json.dumps(answers)] if args.json else lines))
    all_walks(findings)  # fails if no video has one


def _list(args: argparse.Namespace) -> None:
    from ..identify.gallery import read_gallery

    say(*(person.describe() for person in read_gallery(args.gallery).people))


def _rename(args: argparse.Namespace) -> None:
    from ..identify.gallery import rename

    rename(args.gallery, args.name, args.new_name)


def _remove(args: argparse.Namespace) -> None:
    from ..identify.gallery import remove

    remove(args.gallery, args.name)
