"""Blender properties for the choices that `core.settings` declares: making, reading, filling and drawing them.

Where a declaration's default is None, which lets Footfall decide, a list of choices gets the item `AUTOMATIC`, and a
number gets a checkbox named `use_<name>`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Operator, UILayout

from ....core.base.declarations import Declaration
from . import FIXED, ONCE, PATH

Declarations = dict[str, Declaration]
Owner = TypeVar("Owner", bound=type)

AUTOMATIC = "auto"
_DIGITS = 6  # that survive Blender's single precision, so that 1.72 is read back as 1.72
_CHECKBOX_SHARE = 0.4  # of a row's width

# What only Blender needs to know, as arguments of its properties. A choice needs no entry.
_HINTS: dict[str, dict[str, Any]] = {
    "height": {"default": 1.72, "unit": "LENGTH", "step": 1, "precision": 3},
    "smoothing": {"soft_max": 4},
    "foot_lock": {"subtype": "FACTOR"},
    "slow_motion": {"step": 100},
}


def with_properties(declared: Declarations) -> Callable[[Owner], Owner]:
    """A class decorator for a property group or an operator."""

    def add(owner: Owner) -> Owner:
        properties: dict[str, Any] = {}
        for name, declaration in declared.items():
            properties |= _properties(name, declaration, is_argument=issubclass(owner, Operator))
        owner.__annotations__ = owner.__annotations__ | properties
        return owner

    return add


def read_values(owner: Any, declared: Declarations) -> dict[str, Any]:
    """All of a property group's, as the dataclass takes them."""
    return {
        name: None if _is_switched_off(owner, name, declaration) else _read(owner, name, declaration)
        for name, declaration in declared.items()
    }


def given_arguments(operator: Operator, declared: Declarations) -> dict[str, Any]:
    """Those that the caller has set, as the dataclass takes them. A number with a checkbox is also unset by 0."""
    is_set = operator.properties.is_property_set
    given: dict[str, Any] = {}
    for name, declaration in declared.items():
        if _is_switched_off(operator, name, declaration) and is_set(_checkbox(name)):
            given[name] = None
        elif is_set(name):
            value = _read(operator, name, declaration)
            given[name] = None if _has_checkbox(declaration) and value == 0 else value
    return given


def write_values(owner: Any, declared: Declarations, choices: object) -> None:
    """Make the properties show an instance of the dataclass."""
    for name, declaration in declared.items():
        value = getattr(choices, name)
        if declaration.choices:
            setattr(owner, name, _identifier(value))
        elif value is not None:
            setattr(owner, name, str(value) if isinstance(value, Path) else value)
        if _has_checkbox(declaration):
            setattr(owner, _checkbox(name), value is not None)


def draw_values(layout: UILayout, owner: Any, declared: Declarations) -> None:
    """A row for each, with the plain checkboxes last."""
    for name in sorted(declared, key=lambda name: declared[name].kind is bool):
        if _has_checkbox(declared[name]):
            draw_optional(layout, owner, _checkbox(name), name)
        else:
            layout.prop(owner, name)


def draw_optional(layout: UILayout, owner: Any, checkbox: str, *names: str) -> None:
    """Fields that the checkbox before them enables."""
    split = layout.split(factor=_CHECKBOX_SHARE)
    split.prop(owner, checkbox)
    row = split.row(align=True)
    row.enabled = getattr(owner, checkbox)
    for name in names:
        row.prop(owner, name, text="")


def _properties(name: str, declaration: Declaration, is_argument: bool) -> dict[str, Any]:
    shared = {"name": declaration.label, "description": declaration.help, "options": ONCE if is_argument else FIXED}
    make, details = _kind_of_property(declaration, is_argument)
    if details.get("subtype") == "FILE_PATH":
        shared["options"] = ONCE | PATH if is_argument else PATH
    properties = {name: make(**shared | details | _HINTS.get(name, {}))}
    if _has_checkbox(declaration):
        make_checkbox: Callable = BoolProperty
        properties[_checkbox(name)] = make_checkbox(**shared)
    return properties


def _kind_of_property(declaration: Declaration, is_argument: bool) -> tuple[Callable, dict[str, Any]]:
    if declaration.choices:
        helps = {None: "Footfall decides"} if declaration.default is None else {}
        items = [(_identifier(value), _label(value), text) for value, text in (helps | declaration.choices).items()]
        return EnumProperty, {"items": items, "default": _identifier(declaration.default)}
    if declaration.kind is bool:
        return BoolProperty, {"default": bool(declaration.default)}
    if declaration.kind in (str, Path):
        subtype = "FILE_PATH" if declaration.kind is Path else "NONE"
        return StringProperty, {"default": str(declaration.default or ""), "subtype": subtype}
    details = {"default": declaration.default or 0}
    if declaration.limits:
        # Blender silently clamps to a hard limit. An argument has soft ones, so that a wrong value is refused.
        names = ("soft_min", "soft_max") if is_argument else ("min", "max")
        details |= dict(zip(names, map(declaration.kind, declaration.limits)))
        if declaration.default is None:
            details["default"] = details[names[0]]
    numbers: dict[type, Callable] = {int: IntProperty, float: FloatProperty}
    return numbers[declaration.kind], details


def _read(owner: Any, name: str, declaration: Declaration) -> Any:
    value = getattr(owner, name)
    if declaration.choices:
        return {_identifier(choice): choice for choice in declaration.choices}.get(value)
    if declaration.kind is float:
        return float(f"{value:.{_DIGITS}g}")
    return declaration.default if value == "" else value


def _has_checkbox(declaration: Declaration) -> bool:
    return declaration.default is None and declaration.kind in (int, float) and not declaration.choices


def _is_switched_off(owner: Any, name: str, declaration: Declaration) -> bool:
    return _has_checkbox(declaration) and not getattr(owner, _checkbox(name))


def _checkbox(name: str) -> str:
    return f"use_{name}"


def _identifier(choice: object) -> str:
    return AUTOMATIC if choice is None else str(choice)


def _label(choice: object) -> str:
    identifier = _identifier(choice)
    return "Automatic" if identifier == AUTOMATIC else identifier.replace("_", " ").title()
