"""Telling people apart by how they walk. Section and equation numbers are those of Peternel and Leonardis's paper."""
