"""What a sandbox allows. Beyond this, a command may read everything, write nothing and reach no network."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Kind = Literal["bubblewrap", "Landlock", "Seatbelt"]
Access = Literal["writable", "readable", "hidden"]


@dataclass(frozen=True)
class Confinement:
    """Paths are resolved. Where they nest, the deepest decides."""

    writable: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()  # and no more
    hidden: tuple[str, ...] = ()
    guarded: tuple[str, ...] = ()  # read-only where the sandbox can do that; they need not exist

    def layers(self) -> list[tuple[str, Access]]:
        """Outermost first. For one path, the strictest comes last."""
        kinds: list[tuple[tuple[str, ...], Access]] = [
            (self.writable, "writable"),
            (self.readable + self.guarded, "readable"),
            (self.hidden, "hidden"),
        ]
        return sorted(((path, access) for paths, access in kinds for path in paths), key=lambda layer: len(layer[0]))

    def is_inside_writable(self, path: str) -> bool:
        return any(Path(path).is_relative_to(folder) for folder in self.writable)

    def pinned(self, paths: list[str]) -> Iterator[str]:
        """Writable folders above these paths. Renaming one would take what it holds out of the sandbox's sight."""
        parents = {str(parent) for path in paths for parent in Path(path).parents}
        closed = self.readable + self.guarded + self.hidden
        for parent in sorted(parents - set(self.writable)):
            if self.is_inside_writable(parent) and not any(Path(parent).is_relative_to(path) for path in closed):
                yield parent
