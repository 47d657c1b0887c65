"""Keeping an organiser's chosen files while the form comes back with an error, which a browser cannot do."""

import re
import secrets
import shutil
import time
from pathlib import Path
from typing import Any

from django.contrib.admin.widgets import AdminFileWidget
from django.core.files.uploadedfile import UploadedFile
from django.utils.datastructures import MultiValueDict
from django.utils.html import format_html
from django.utils.safestring import SafeString

from biotester.challenge.config import data_folder
from biotester.core.paths import atomic_bytes

_HOLD_SECONDS = 24 * 3600


def _folder() -> Path:
    return data_folder() / "held"


def _held_path(token: str) -> Path | None:
    return next((_folder() / token).glob("*"), None) if re.fullmatch("[0-9a-f]{32}", token) else None


class HoldingFileWidget(AdminFileWidget):
    _token = ""
    _held: Any = None

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        token = data.get(f"{name}-held", "")
        if name not in files and not self._held and (path := _held_path(token)):
            self._token, self._held = token, UploadedFile(path.open("rb"), path.name, size=path.stat().st_size)
        return super().value_from_datadict(data, MultiValueDict({name: [self._held]}) if self._held else files, name)

    def hold(self, upload: "UploadedFile[bytes]") -> None:
        if self._held:
            return
        for old in _folder().glob("*"):
            if old.stat().st_mtime < time.time() - _HOLD_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
        self._token, self._held = secrets.token_hex(16), upload
        (_folder() / self._token).mkdir(parents=True)
        with atomic_bytes(_folder() / self._token / str(upload.name)) as out:
            out.writelines(upload.chunks())

    def release(self) -> None:
        if self._token:
            self._held.close()
            shutil.rmtree(_folder() / self._token, ignore_errors=True)

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        usual = super().render(name, value, attrs, renderer)
        if not self._token:
            return usual
        box = '<label class="held"><input type="checkbox" name="{}-held" value="{}" checked> Use {}, as chosen</label>'
        return format_html("<div>" + box + "{}</div>", name, self._token, self._held.name, usual)
