"""The folders around a file: its repository, and those in which its settings may be."""

from pathlib import Path


def repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def upwards(folder: Path) -> list[Path]:
    """From an absolute folder to the root of its repository, if it is in one."""
    folders, root = [folder, *folder.parents], repository_of(folder)
    return folders[: folders.index(root) + 1] if root else folders


def as_shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
