"""The options that several commands share."""

import argparse
import re
from dataclasses import fields, replace
from pathlib import Path

from ..editing.retarget.options import PLACES, TRAVELS, Retargeting
from ..formats.export_options import LOOPS, Recipe
from ..settings import ENGINES, Settings

_SWITCH = argparse.BooleanOptionalAction


def add_looking(command: argparse.ArgumentParser) -> list[argparse.Action]:
    add = command.add_argument_group("what is captured").add_argument
    return [
        add("--person", type=_person, metavar="N|all", help="default 1, the main performer"),
        add("--frames", type=_frames, metavar="A-B", help="only these frames, counted from 1"),
        add("--engine", choices=ENGINES, help="auto, the default, uses motion where landmarks fail"),
        add("--gait-model", metavar="FILE", help="for the motion engine: a .gait file, or quadruped"),
        add("--gallery", type=Path, metavar="FILE", help="name the walkers who are enrolled in it"),
        *add_reading(command),
    ]


def add_reading(command: argparse.ArgumentParser) -> list[argparse.Action]:
    return [
        command.add_argument("--fps", type=float, metavar="N", help="the frame rate of an image sequence"),
        command.add_argument("--models", type=Path, metavar="FOLDER", help="where the networks' files are"),
    ]


def add_settings(command: argparse.ArgumentParser) -> list[argparse.Action]:
    add = command.add_argument_group("motion").add_argument
    return [
        add("--height", type=_metres, metavar="METRES", help="the person's; by default from the camera, else 1.72"),
        add("--smoothing", type=float, metavar="0..10", help="default 1"),
        add("--foot-lock", type=float, metavar="0..1", help="how firmly planted feet and hands stay put; default 1"),
        add("--in-place", action=_SWITCH, help="take out the travel along the floor"),
        add("--slow-motion", type=float, metavar="N", help="the footage plays N times slower than life"),
        add("--mirrored", action=_SWITCH, help="the footage is a mirror image, as from a selfie camera"),
        add("--fingers", action=_SWITCH, help="give the skeleton fingers; on by default"),
        add("--skeleton", type=Path, metavar="TAKE", help="use the skeleton of this take of the same performer"),
    ]


def add_recipe(command: argparse.ArgumentParser, needs_rig: bool = False) -> list[argparse.Action]:
    character, add = (command.add_argument_group(title).add_argument for title in ("character", "output"))
    return [
        character("--rig", type=Path, required=needs_rig, metavar="CHARACTER", help=".blend, .fbx, .glb or .vrm"),
        character("--armature", metavar="NAME", help="which, if the file has several"),
        character("--mapping", type=Path, metavar="FILE", help="its bones, as JSON; by default they are recognised"),
        character("--place", choices=PLACES, help="where it was filmed, the default, or where the character stands"),
        character("--travel", choices=TRAVELS, help="what carries the travel; default hips"),
        character("--start", type=int, metavar="FRAME", help="of the first key"),
        character("--as-strip", action="store_true", default=None, help="as an NLA strip, and not the active action"),
        add("--loop", nargs="?", const=LOOPS[0], choices=LOOPS, help="write one seamless cycle; by default in place"),
        add("--reduce", type=float, metavar="MM", help="keep few keys, within this tolerance; for .blend"),
        add("--with-camera", action="store_true", default=None, help="put the camera into .fbx and .glb"),
        add("--split-shots", action="store_true", default=None, help="write numbered files, cut where the footage is"),
    ]


def add_outputs(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        required=True,
        metavar="OUT",
        help=".take, .bvh, .blend, .fbx or .glb",
    )


def given(args: argparse.Namespace, *names: str) -> dict:
    return {name: getattr(args, name) for name in names if getattr(args, name, None) is not None}


def settings_of(args: argparse.Namespace, base: Settings) -> Settings:
    return replace(base, **given(args, *(field.name for field in fields(Settings))))


def recipe_of(args: argparse.Namespace) -> Recipe:
    retargeting = Retargeting(**given(args, *(field.name for field in fields(Retargeting))))
    return Recipe(retargeting=retargeting, **given(args, *(field.name for field in fields(Recipe))))


def _frames(text: str) -> str:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[-–]\s*(\d{1,9})\s*", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 25-100")
    return f"{match[1]}-{match[2]}"


def _person(text: str) -> str:
    if not re.fullmatch(r"all|[1-9][0-9]{0,3}", text := text.strip().lower()):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number from 1 nor all")
    return text


def _metres(text: str) -> float:
    try:
        return float(text.strip().removesuffix("m").replace(",", "."))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of metres, such as 1.8") from None
