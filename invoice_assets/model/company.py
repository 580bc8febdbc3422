"""A company's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from invoice_assets.model.errors import UserError

if TYPE_CHECKING:
    from invoice_assets.model.settings import Settings


@dataclass(frozen=True)
class Company:
    root: Path

    @classmethod
    def open(cls, folder: str | Path) -> "Company":
        root = Path(folder).resolve()
        if not any((root / name).exists() for name in ("inbox", "records", "settings.toml", "sources.json")):
            raise UserError(f"{folder} is not a company folder: it has no inbox/. `invoice-assets init` makes one.")
        return cls(root)

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def gold(self) -> Path:
        return self.root / "gold"

    @property
    def sources_file(self) -> Path:
        return self.root / "sources.json"

    @property
    def settings_file(self) -> Path:
        return self.root / "settings.toml"

    @property
    def records(self) -> Path:
        return self._private_folder("records")

    @property
    def output(self) -> Path:
        return self._private_folder("output")

    def settings(self) -> "Settings":
        """Read afresh on each call, as the file may change under a long-lived process."""
        from invoice_assets.model.settings import load_settings  # Pydantic is slow to import

        return load_settings(self.settings_file)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Waits for the one right to run, publish or export. The system frees it if the holder dies."""
        with self._lock:
            yield

    def is_locked(self) -> bool:
        try:
            with self._lock.acquire(blocking=False):
                return False
        except Timeout:
            return True

    @property
    def _lock(self) -> FileLock:
        return FileLock(self.records / "writer.lock", is_singleton=True)

    def _private_folder(self, name: str) -> Path:
        folder = self.root / name
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder
