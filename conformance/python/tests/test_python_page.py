"""The examples of docs/python.md."""

import doctest
import re

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def test_the_examples(root):
    blocks = BLOCK.findall((root / "docs/python.md").read_text())
    sessions = "\n".join(text for language, text in blocks if language == "pycon")
    examples = doctest.DocTestParser().get_doctest(sessions, {}, "python.md", None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert tried > 5 and not failed

    (module,), names = [text for language, text in blocks if language == "python"], {}
    exec(module, names)
    assert "cast/i8/bf16/values" in names["test_cast"].pytestmark[0].args[1]
