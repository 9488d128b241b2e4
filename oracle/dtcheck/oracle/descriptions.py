"""The formats of the user's own, as the program hands them over. This needs no numpy."""

import hashlib
import json
import os
from typing import Any

VARIABLE = "DTCHECK_DESCRIBED_FORMATS"


def descriptions() -> list[dict[str, Any]]:
    """The program has checked them, and filled in the defaults."""
    return list(json.loads(os.environ.get(VARIABLE) or "[]"))


def formats_field() -> dict[str, Any]:
    """What a pack or an export stores of them."""
    return {"formats": listed} if (listed := descriptions()) else {}


def descriptions_digest() -> str:
    return hashlib.sha256(json.dumps(descriptions(), sort_keys=True).encode()).hexdigest()[:12]
