"""Footfall's version. A test keeps it equal to the manifest's and the package's."""

VERSION = "0.3.0"
