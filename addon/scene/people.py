"""Who is in a capture's footage, as the panel lists them."""

from dataclasses import replace

import bpy

from ...core.model.take import Take
from .record_summary import ListedPerson, is_capture, listed_people
from .records import Record


def list_people(staged: list[tuple[bpy.types.Object, Take]], beside: bpy.types.Object | None) -> None:
    """Give one list to these new armatures, and to those that were captured from the same footage with `beside`."""
    appearances = staged[0][1].observations.people
    if len(appearances) < 2:
        return
    people = [ListedPerson(one.first, one.last) for one in appearances]
    for index, earlier in enumerate(listed_people(beside)[: len(people)] if beside else ()):
        people[index] = replace(people[index], armature=earlier.armature)
    for armature, take in staged:
        index = take.observations.person - 1
        people[index] = replace(people[index], armature=armature.name)
    for person in people:
        listed = bpy.data.objects.get(person.armature)
        if is_capture(listed):
            Record(listed).write_people(people)
