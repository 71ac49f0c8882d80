"""A list of files in system.md, which stays short however many files there are."""

from collections import Counter
from collections.abc import Collection, Sequence

from recall.pipeline.render.layouts import Layout
from recall.text.markdown import code

_MAX_FOLDERS = 6


def file_list(files: Sequence[str], layout: Layout, new_files: Collection[str] = ()) -> str:
    """All the files by name, or else the first ones by name and the rest counted by folder."""
    most = layout.max_files_named
    named = files if most is None or len(files) <= most else files[: most // 2]
    text = ", ".join(
        f"{code(name)} {layout.new_file_mark}" if name in new_files else code(name)
        for name in named
    )
    if rest := files[len(named) :]:
        text += f", and {len(rest):,} more: {_by_folder(rest)}. meta.json lists them all."
    return text


def _by_folder(files: Sequence[str]) -> str:
    """The counts at the deepest level that has few folders."""
    folders = Counter(tuple(name.split("/")[:-1]) for name in files)
    while len(folders) > _MAX_FOLDERS and (depth := max(map(len, folders))) > 1:
        merged: Counter[tuple[str, ...]] = Counter()
        for folder, number in folders.items():
            merged[folder[: depth - 1]] += number
        folders = merged
    fullest = folders.most_common(_MAX_FOLDERS)
    counts = [
        f"{number:,} in {code('/'.join(folder) + '/') if folder else 'the root folder'}"
        for folder, number in fullest
    ]
    if elsewhere := len(files) - sum(number for _, number in fullest):
        counts.append(f"{elsewhere:,} elsewhere")
    return ", ".join(counts)
