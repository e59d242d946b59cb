"""The commands of `footfall`. Each module adds its own to the parser, and imports what is heavy only when one runs."""
