"""The environment in which every template is filled."""

import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from . import wording
from .runs import operation


def breakable(text: str) -> Markup:
    """Lets a name such as `narrow_intermediate` wrap between its words."""
    return Markup("<wbr>").join(re.split(r"(?<=[_=])", text))


def make_environment(**options: Any) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.filters |= {
        "breakable": breakable,
        "count": wording.count,
        "extent": wording.extent,
        "fault_text": wording.fault_text,
        "giga": wording.giga,
        "kernel_name": wording.kernel_name,
        "listing": wording.listing,
        "short_count": wording.short_count,
        "ratio": wording.ratio,
        "percent": wording.percent,
        "ulps": wording.ulps,
        "largest_error": wording.largest_error,
        "operation": operation,
        "code": lambda text: Markup(wording.markdown_code(text)),
    }
    return environment
