"""A folder of files named by their content."""

import hashlib
import re
from pathlib import Path

from deskhand.core.messages import Image
from deskhand.system.disk import read_patiently, write_atomically
from deskhand.system.lazy import load

_IMAGE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*", re.DOTALL)
MAX_IMAGE_FILE = 100_000_000


def is_image(start: bytes) -> bool:
    return bool(_IMAGE_START.match(start))


class Blobs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest[2:]

    def put(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        path = self.path(digest)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data)
        return digest

    def read(self, digest: str) -> bytes:
        return read_patiently(self.path(digest))

    def put_image(self, data: bytes, name: str) -> Image:
        data, media_type = load("deskhand.system.images:prepare")(data, name)
        return Image(self.put(data), media_type, len(data), name)
