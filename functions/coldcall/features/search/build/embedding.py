"""Runs the model behind `search = "meaning"`. Only a build does, and only with that setting."""

import os
import shutil
import sys
import tempfile
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from coldcall.compiler.problems import Unusable
from coldcall.core.codec import Json
from coldcall.core.manifest.document import Manifest
from coldcall.features.search import words
from coldcall.features.search.meaning import MOST, TOKENS_FILE, ZERO

MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"

_MOST_TOKENS = 256
_FIRST_ORDINARY_TOKEN = "the"
_BATCH = 512
_SCALE = 150
"""A unit vector of this model has few values past 0.3, which is the most that is stored."""
_OTHERWISE = 'Or set search = "words", which needs no model.'


def vectors(texts: list[str]) -> tuple[Json, str]:
    """The tools' vectors as they are stored, and the folder that has the tokens'."""
    model = _model()
    by_dimension = zip(*map(model.vector, texts), strict=True)
    stored = b"".join(map(bytes, by_dimension)).decode()
    return {"scale": _SCALE, "vectors": stored}, str(model.tokens_file().parent)


def copy_tokens(manifest: Manifest, folder: Path) -> None:
    """Put what the manifest needs, if anything, in the folder that it is written to."""
    if manifest.folder:
        shutil.copyfile(Path(manifest.folder, TOKENS_FILE), folder / TOKENS_FILE)


class _Model:
    def __init__(self) -> None:
        try:
            import huggingface_hub
            import numpy
            import onnxruntime
        except ImportError as error:
            raise Unusable(
                f'needs {error.name} to build. Add "coldcall[meaning]" to dev under '
                f"[dependency-groups], and run make install. {_OTHERWISE}"
            ) from None
        onnxruntime.disable_telemetry_events()
        self._numpy, self._hub = numpy, huggingface_hub
        tokens = self._download("vocab.txt").read_text("utf-8").removesuffix("\n").split("\n")
        self._vocabulary = {token: id for id, token in enumerate(tokens)}
        self._session = onnxruntime.InferenceSession(self._download("onnx/model.onnx"))
        self.vector = lru_cache(maxsize=10_000)(self._vector)

    def tokens_file(self) -> Path:
        """It takes a while to make, and is the same for every project, so it is kept."""
        path = self._hub.cached_assets_path("coldcall", REVISION) / TOKENS_FILE
        if not path.exists():
            print("Making the table for search. This takes a minute, once.", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                Path(scratch, TOKENS_FILE).write_bytes(self._tokens())
                os.replace(Path(scratch, TOKENS_FILE), path)
        return Path(path)

    def _vector(self, text: str) -> bytes:
        ids = words.pieces(words.of(text, punctuation=True), self._vocabulary.get)
        [vector] = self._read([ids[: _MOST_TOKENS - 2]])
        scaled = vector / self._numpy.linalg.norm(vector) * _SCALE
        return bytes((scaled.round().clip(-MOST, MOST) + ZERO).astype("uint8"))

    def _tokens(self) -> bytes:
        """Each token is read alone. What all have in common says nothing, and is taken away."""
        alone = [[id] for id in self._vocabulary.values()]
        batches = [alone[start : start + _BATCH] for start in range(0, len(alone), _BATCH)]
        rows = self._numpy.concatenate([*map(self._read, batches)])
        rows -= rows[self._vocabulary[_FIRST_ORDINARY_TOKEN] :].mean(axis=0)
        table = (rows / abs(rows).max() * 127).round().astype("int8")
        tokens = sorted(self._vocabulary)
        ordered = table[[self._vocabulary[token] for token in tokens]]
        return "\n".join(tokens).encode() + b"\0" + bytes(ordered.tobytes())

    def _read(self, texts: list[list[int]]) -> Any:
        """The mean of the model's output for each text. They must be equally long."""
        first, last = self._vocabulary["[CLS]"], self._vocabulary["[SEP]"]
        ids = self._numpy.array([[first, *text, last] for text in texts], "int64")
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return self._session.run(None, given)[0].mean(axis=1)

    def _download(self, name: str) -> Path:
        try:
            return Path(self._hub.hf_hub_download(MODEL, name, revision=REVISION))
        except Exception as error:
            raise Unusable(
                f"needs the model {MODEL} (90 MB) from Hugging Face, and downloading it failed "
                f"with {type(error).__name__}. Try again online, or point HF_HOME at a copy of "
                f"another machine's cache. {_OTHERWISE}"
            ) from None


@cache
def _model() -> _Model:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    return _Model()
