"""Footfall: one ordinary video in, a keyed armature out."""


def register() -> None:
    from .addon.ui import registration

    registration.register()


def unregister() -> None:
    from .addon.ui import registration

    registration.unregister()
