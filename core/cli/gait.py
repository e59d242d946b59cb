"""`footfall gait`. Heavy modules are imported only once a command runs, and after the network has begun to load."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ..identify.methods import METHODS
from .console import Commands, progress, say
from .options import add_reading

if TYPE_CHECKING:
    from ..identify.answers import Answer
    from ..identify.findings import VideoWalks
    from ..identify.identify import Verdict

Findings = tuple["VideoWalks", ...]


def add_commands(commands: Commands) -> None:
    gait = commands.add_parser("gait", help="tell people apart by their walk")
    actions = gait.add_subparsers(required=True, metavar="ACTION")

    def add_action(name: str, run: Callable, purpose: str, *words: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=purpose)
        action.set_defaults(run=run)
        action.add_argument("gallery", type=Path, metavar="GALLERY")
        for word in words:
            action.add_argument(word, metavar=word.upper())
        return action

    enrol = add_action("enrol", _enrol, "add a person's walks to a gallery, which is made if need be", "name")
    identify = add_action("identify", _identify, "say who walks in each video")
    add_action("list", _list, "list a gallery's people")
    add_action("rename", _rename, "give a person another name", "name", "new_name")
    add_action("remove", _remove, "remove a person, with all their data", "name")
    for action in (enrol, identify):
        action.add_argument("videos", nargs="+", metavar="VIDEO")
        action.add_argument("--person", type=int, metavar="N", help="which walker, where a video has several")
        action.add_argument("--method", choices=METHODS, default=METHODS[0], help="enrolling serves both")
        action.add_argument("--preview", type=Path, metavar="FILE.mp4", help="also write the curves over the footage")
        add_reading(action)
    identify.add_argument("--json", action="store_true", help="print the whole rankings as JSON")


def _look(args: argparse.Namespace, choose: Callable[[Findings, int | None], Findings]) -> Findings:
    """Find the walks, write the previews, and `choose` whose walks count."""
    from ..base.files import protecting
    from ..formats.movie import check_preview
    from ..identify.findings import look_for_walks
    from ..identify.preview import write_gait_preview

    videos = list(map(Path, args.videos))
    previews = _preview_paths(args.preview, len(videos))
    with protecting([args.gallery, *videos]):
        for preview, video in zip(previews, videos):
            check_preview(preview, video)
        with progress("Looking for walks", "videos", False) as show:
            findings = look_for_walks(args.videos, args.fps, args.models, show)
        for preview, finding in zip(previews, findings):
            if finding.all_located:
                write_gait_preview(finding, preview)
    return choose(findings, args.person)


def _preview_paths(preview: Path | None, videos: int) -> list[Path]:
    from ..formats.output_names import labelled

    if preview is None:
        return []
    return [preview] if videos == 1 else [labelled(preview, f"video{number}") for number in range(1, videos + 1)]


def _enrol(args: argparse.Namespace) -> None:
    from ..networks.loading import prepare_pose_network

    prepare_pose_network(args.models)
    from ..identify.findings import all_walks, for_enrolment
    from ..identify.gallery import check_enrolment, enrol

    check_enrolment(args.gallery, args.name)
    findings = _look(args, for_enrolment)
    person = enrol(args.gallery, args.name, all_walks(findings))
    say(*(f"skipped {finding.error}" for finding in findings if finding.error), person.describe())


def _identify(args: argparse.Namespace) -> None:
    from ..networks.loading import prepare_pose_network

    prepare_pose_network(args.models)
    from ..identify.answers import answers_for
    from ..identify.findings import all_walks, with_person
    from ..identify.gallery import read_people

    gallery = read_people(args.gallery)
    findings = _look(args, with_person)
    answered = [(finding, answers_for(gallery, finding, args.method)) for finding in findings]
    if args.json:
        say(json.dumps([_as_json(finding, answers) for finding, answers in answered]))
    else:
        for finding, answers in answered:
            say(*_as_lines(finding, answers, everybody=args.person is None))
    all_walks(findings)  # fails if no video has one


def _as_json(finding: "VideoWalks", answers: list["Answer"]) -> dict[str, object]:
    from ..identify.answers import chosen_verdict

    entry = {"video": finding.video} | _verdict_as_json(chosen_verdict(answers, finding))
    if finding.has_others:
        each = [{"person": one.person, "frames": one.frames} | _verdict_as_json(one) for one in answers]
        entry |= {"person": finding.person, "walkers": finding.walkers, "answers": each}
    if finding.error:
        entry["error"] = finding.error
    return entry


def _verdict_as_json(verdict: "Verdict") -> dict[str, object]:
    ranking = [{"name": name, "score": round(score, 3)} for name, score in verdict.ranking]
    return {"match": verdict.match, "ranking": ranking}


def _as_lines(finding: "VideoWalks", answers: list["Answer"], everybody: bool) -> list[str]:
    from ..identify.answers import describe_answers

    if finding.error:
        return [finding.error]
    wanted = [answer for answer in answers if everybody or answer.person == finding.person]
    return [f"{finding.video}: {line}" for line in describe_answers(wanted, finding)]


def _list(args: argparse.Namespace) -> None:
    from ..identify.gallery import read_gallery

    say(*(person.describe() for person in read_gallery(args.gallery).people))


def _rename(args: argparse.Namespace) -> None:
    from ..identify.gallery import rename

    rename(args.gallery, args.name, args.new_name)


def _remove(args: argparse.Namespace) -> None:
    from ..identify.gallery import remove

    remove(args.gallery, args.name)
