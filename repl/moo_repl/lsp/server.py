"""The protocol's life cycle, on pygls's JSON-RPC server."""

from __future__ import annotations

import asyncio
import gc
import logging
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import attrs
import cattrs
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import JsonRPCNotification, JsonRPCProtocol, JsonRPCRequestMessage, JsonRPCResponseMessage
from pygls.server import JsonRPCServer

from moo_engine.platform import collector
from moo_engine.platform.collector import sparing_collector
from moo_engine.views.errors import ShellError
from moo_engine.views.text import plain_text
from moo_repl.lsp.features import CAPABILITIES, Features
from moo_repl.lsp.folders import Folders, WorldChoice
from moo_repl.lsp.positions import ENCODINGS, Json

_REQUESTS = {
    "textDocument/codeAction": Features.code_actions,
    "textDocument/completion": Features.completion,
    "textDocument/hover": Features.hover,
    "textDocument/signatureHelp": Features.signature,
    "textDocument/definition": Features.definition,
    "textDocument/references": Features.references,
    "textDocument/prepareRename": Features.prepare_rename,
    "textDocument/rename": Features.rename,
    "textDocument/documentSymbol": Features.document_symbols,
    "textDocument/foldingRange": Features.folding,
    "textDocument/semanticTokens/full": Features.semantic_tokens,
    "textDocument/formatting": Features.formatting,
    "workspace/symbol": Features.workspace_symbols,
}
_REQUEST_FAILED = -32803
_SOON, _LATER = 0.002, 0.3  # Seconds to wait for more keys before checking the edited document, and the others.

_log = logging.getLogger(__name__)


def _converter() -> cattrs.Converter:
    """Leaves messages as plain JSON. Typed ones take a tenth of a second for a long list of references."""
    converter = cattrs.Converter(omit_if_default=True)

    def structure(data: Json, kind: Any) -> Any:
        fields = {field.name: data.get(field.name) for field in attrs.fields(kind)}
        if data.get("method") == "$/cancelRequest":
            fields["params"] = SimpleNamespace(id=(data.get("params") or {}).get("id"))
        return kind(**fields)

    for kind in JsonRPCRequestMessage, JsonRPCNotification, JsonRPCResponseMessage:
        converter.register_structure_hook(kind, structure)
        converter.register_unstructure_hook(kind, lambda message: attrs.asdict(message, recurse=False))
    return converter


class LanguageServer(JsonRPCServer):
    def __init__(self, world: WorldChoice, version: str) -> None:
        super().__init__(JsonRPCProtocol, _converter)
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
        self.was_shut_down = False
        self._version = version
        self._features = Features(Folders(world), self._tell)
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._versions: dict[str, object] = {}
        self._published: dict[str, object] = {}
        handlers: dict[str, Callable[[Json], Any]] = {
            "initialize": self._initialize,
            "shutdown": self._shut_down,
            "exit": lambda params: sys.exit(),
            "textDocument/didOpen": lambda params: self._changed(params, [params["textDocument"]]),
            "textDocument/didChange": lambda params: self._changed(params, params["contentChanges"]),
            "textDocument/didClose": self._closed,
            "textDocument/didSave": self._check_all,
            "workspace/didChangeWatchedFiles": self._check_all,
            "initialized": lambda params: None,
        }
        for method, handler in handlers.items():
            self._register(method, handler)
        for method, answer in _REQUESTS.items():
            self._register(method, answer.__get__(self._features))

    def _register(self, method: str, handler: Callable[[Json], Any]) -> None:
        def handle(params: Any) -> Any:
            try:
                _require_shape(method, params)
                with sparing_collector():
                    return handler(params or {})
            except ShellError as error:
                raise JsonRpcException(plain_text(error.failure).replace("\n", " "), _REQUEST_FAILED) from None
            except OSError as error:
                raise JsonRpcException(f"{error.filename}: {error.strerror}", _REQUEST_FAILED) from None

        self.feature(method)(handle)

    def report_server_error(self, error: Exception, source: object) -> None:
        """A request's error goes to the editor in its answer."""
        if getattr(error, "code", None) != _REQUEST_FAILED:
            _log.error("%s", error)

    def _tell(self, message: str) -> None:
        self.protocol.notify("window/showMessage", {"type": 2, "message": message})

    def _initialize(self, params: Json) -> Json:
        features = self._features
        offered = ((params.get("capabilities") or {}).get("general") or {}).get("positionEncodings") or ()
        features.encoding = next((each for each in offered if each in ENCODINGS), "utf-16")
        uris = [each["uri"] for each in params.get("workspaceFolders") or ()] or [params.get("rootUri")]
        features.roots = [features.key(uri) for uri in uris if uri and uri.startswith("file:")]
        capabilities = CAPABILITIES | {"positionEncoding": features.encoding}
        return {"capabilities": capabilities, "serverInfo": {"name": "moolab", "version": self._version}}

    def _shut_down(self, params: Json) -> None:
        self.was_shut_down = True
        for timer in self._timers.values():
            timer.cancel()

    # Diagnostics

    def _changed(self, params: Json, changes: list[Json]) -> None:
        key = self._features.change(params["textDocument"]["uri"], changes)
        self._versions[key] = params["textDocument"].get("version")
        self._published.pop(key, None)
        self._check_all(params)
        self._schedule(key, _SOON)

    def _closed(self, params: Json) -> None:
        uri = params["textDocument"]["uri"]
        self._features.close(uri)
        self.protocol.notify("textDocument/publishDiagnostics", {"uri": uri, "diagnostics": []})
        self._check_all(params)

    def _check_all(self, params: Json) -> None:
        for key in self._features.folders.open:
            self._schedule(key, _LATER if key in self._published else _SOON)

    def _schedule(self, key: str, delay: float) -> None:
        if key in self._timers:
            self._timers[key].cancel()
        self._timers[key] = asyncio.get_running_loop().call_later(delay, self._publish, key)

    def _publish(self, key: str) -> None:
        del self._timers[key]
        if key not in self._features.folders.open:
            return
        is_first = not gc.get_freeze_count()
        try:
            with sparing_collector():
                found = self._features.diagnostics(key)
        except Exception:  # A fault of ours on one text must not leave stale findings, or end the server.
            _log.exception("Checking %s failed", key)
            found = []
        if self._published.get(key) != found:
            self._published[key] = found
            message = {"uri": self._features.uri(key), "version": self._versions.get(key), "diagnostics": found}
            self.protocol.notify("textDocument/publishDiagnostics", message)
        if is_first:
            collector.freeze()  # Or a full collection would search the whole core between two keys.


def _is_fault(record: logging.LogRecord) -> bool:
    """pygls logs a traceback for every error, even for a rename that is rightly refused."""
    return not (record.exc_info and getattr(record.exc_info[1], "code", None) == _REQUEST_FAILED)


def _require_shape(method: str, params: Any) -> None:
    """As much as says that a request is wrong, and not that we are."""
    if not method.startswith("textDocument/"):
        return
    needs_position = method.split("/")[1] in (
        "completion",
        "hover",
        "signatureHelp",
        "definition",
        "references",
        "prepareRename",
        "rename",
    )
    try:
        is_whole = isinstance(params["textDocument"]["uri"], str) and (
            not needs_position or all(isinstance(params["position"][each], int) for each in ("line", "character"))
        )
    except (KeyError, TypeError):
        is_whole = False
    if not is_whole:
        raise JsonRpcInvalidParams(f"{method} needs a document{' and a position' if needs_position else ''}.")
