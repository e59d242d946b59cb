"""What the animator says that the capture got wrong. Frames are the footage's, from 1, and names the armature's."""

from dataclasses import dataclass, replace

from ..base.errors import FootfallError
from .humanoid import CONTACTS, LIMB_JOINTS

SWAPPABLE = "body", "legs", "arms"


@dataclass(frozen=True)
class Pin:
    """The joint is at this pixel of the upright footage, counted from the top left."""

    joint: str
    frame: int
    x: float
    y: float
    view: int = 0  # from 0

    def __post_init__(self) -> None:
        _check_choice("joint", self.joint, LIMB_JOINTS)
        if not (abs(self.x) < 1e5 and abs(self.y) < 1e5):
            raise FootfallError(f"{self.joint} at frame {self.frame}: {self.x}, {self.y} is no pixel")

    @property
    def first(self) -> int:
        return self.frame

    last = first


@dataclass(frozen=True)
class Swap:
    """Left and right are exchanged."""

    first: int
    last: int
    part: str = "body"
    view: int = 0  # from 0

    def __post_init__(self) -> None:
        _check_choice("part", self.part, SWAPPABLE)


@dataclass(frozen=True)
class Contact:
    """A heel, toe or hand is planted, or is not."""

    point: str
    first: int
    last: int
    planted: bool = True

    def __post_init__(self) -> None:
        _check_choice("contact", self.point, CONTACTS)


Correction = Pin | Swap | Contact


@dataclass(frozen=True)
class Corrections:
    pins: tuple[Pin, ...] = ()
    swaps: tuple[Swap, ...] = ()
    contacts: tuple[Contact, ...] = ()

    @property
    def all(self) -> tuple[Correction, ...]:
        return *self.pins, *self.swaps, *self.contacts

    def in_view(self, view: int) -> "Corrections":
        """Without the pins and swaps of other views."""
        pins = tuple(pin for pin in self.pins if pin.view == view)
        return replace(self, pins=pins, swaps=tuple(swap for swap in self.swaps if swap.view == view))

    def mirrored(self, widths: list[int]) -> "Corrections":
        """In flipped footage, whose views are this many pixels wide. Names stay, as they are the armature's."""
        return replace(self, pins=tuple(replace(pin, x=widths[pin.view] - 1 - pin.x) for pin in self.pins))

    def differences(self, other: "Corrections") -> set[Correction]:
        """Those that only one of the two has, and contacts whose order of overruling differs."""
        reordered = {own for own, others in zip(self.contacts, other.contacts) if own != others}
        return (set(self.all) ^ set(other.all)) | reordered

    def pins_by_joint(self) -> list[list[Pin]]:
        return [[pin for pin in self.pins if pin.joint == joint] for joint in sorted({pin.joint for pin in self.pins})]

    def plus(self, *new: Correction) -> "Corrections":
        """A pin replaces that of its joint and frame, a later contact overrules, and the same swap again undoes it."""
        both = *self.all, *new
        swaps = [one for one in both if isinstance(one, Swap)]
        contacts = [one for one in both if isinstance(one, Contact)]
        return Corrections(
            tuple({(one.view, one.joint, one.frame): one for one in both if isinstance(one, Pin)}.values()),
            tuple(swap for swap in dict.fromkeys(swaps) if swaps.count(swap) % 2),
            tuple(dict.fromkeys(contacts[::-1]))[::-1],
        )

    def outside(self, first: int, last: int) -> "Corrections":
        return Corrections().plus(*(one for one in self.all if one.last < first or one.first > last))


def _check_choice(what: str, name: str, choices: tuple[str, ...]) -> None:
    if name not in choices:
        raise FootfallError(f"{name!r} is no {what} that can be corrected; choose from {', '.join(choices)}")
