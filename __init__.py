"""Footfall: one ordinary video in, a keyed armature out."""


def register() -> None:
    from .addon import registration

    registration.register()


def unregister() -> None:
    from .addon import registration

    registration.unregister()
