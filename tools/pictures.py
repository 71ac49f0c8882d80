"""Draw the pictures in docs/ from the real app. Run it with `./dev docs`."""

import asyncio
import os
import re
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(CHECKOUT / "tests"))

from driver import DEMO, workbench  # noqa: E402
from scenes import SCENES, STORY_SCENES, story_clock  # noqa: E402
from support import Repo  # noqa: E402

PICTURES = {"brief": (132, 38)} | dict.fromkeys(("recipes", "memory"), (120, 28))
PICTURES["health"] = PICTURES["activity"] = PICTURES["outcome"] = (132, 38)
PICTURES["files"] = (132, 32)
PICTURES["never_again"] = (112, 32)


async def draw(name, size):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_CACHE_HOME=scratch)
        copy = Repo.story if name in STORY_SCENES else Repo.sample
        repo = copy("shop", Path(scratch))
        repo.git("config", "user.name", "maintainer")
        async with workbench(repo, DEMO, size) as me:
            me.session.refresh()  # The first compile also pays for imports.
            await me.settle()
            await (SCENES | STORY_SCENES)[name](me)
            await me.pose()
            svg = me.app.export_screenshot(title="recall")
    # Without its web font the picture needs no network.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    (CHECKOUT / f"docs/pictures/{name}.svg").write_text(svg, "utf-8")


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    for name, size in PICTURES.items():
        with story_clock() if name in STORY_SCENES else nullcontext():
            asyncio.run(draw(name, size))
