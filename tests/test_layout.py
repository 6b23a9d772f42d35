"""What lets a newcomer find their way in the source."""

import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = "engine/moo_engine", "kernel/moo_kernel", "repl/moo_repl"


def test_no_two_public_classes_share_a_name():
    texts = [path.read_text(encoding="utf-8") for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    names = Counter([name for text in texts for name in re.findall(r"^class ([A-Z]\w*)", text, re.MULTILINE)])
    # MOO's and COOL's maps are both `Map`, since messages name a value's type by its class.
    assert [name for name, count in names.items() if count > 1] == ["Map"]
