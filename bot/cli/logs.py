"""One line per event, with no secrets and no result values."""

import json
import logging
import os
import re
import threading
import traceback
from datetime import UTC, datetime
from pathlib import Path

from bot.cli.settings import Settings, misspellings
from bot.state.database import STATE_DOWN

log = logging.getLogger(__name__)
_STANDARD = frozenset([*vars(logging.makeLogRecord({})), "message", "asctime", "taskName"])
_SPACING = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


class OneLine(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.as_json = settings.log_format == "json"
        self.redact = settings.redact

    def format(self, record: logging.LogRecord) -> str:
        fields = {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message can quote a row, so only its type and its path are kept.
            frames = reversed(traceback.extract_tb(error.__traceback__)[-8:])
            fields["error"] = type(error).__name__
            if cause := _safe_cause(error):
                fields["cause"] = cause
            fields["at"] = " < ".join(f"{Path(f.filename).name}:{f.lineno}" for f in frames)
        fields = {
            name: value if isinstance(value, int | float) else self.redact(str(value))
            for name, value in fields.items()
        }
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, event = record.levelname.lower(), self.redact(record.getMessage())
        if not record.name.startswith(("bot.", "tools.")):  # A library's first line says enough.
            first_line = event.partition("\n")[0]
            event = f"{record.name}: {first_line[:200]}"
        if self.as_json:
            return json.dumps({"time": time, "level": level, "event": event} | fields)
        pairs = (f"{name}={json.dumps(value)}" for name, value in fields.items() if value != "")
        return " ".join([time, level, _SPACING.sub(" ", event).strip(), *pairs])


def _safe_cause(error: BaseException) -> str:
    """The system's errors, and the state's about its connection or disk, quote no rows."""
    if isinstance(error, STATE_DOWN):
        return str(getattr(error, "orig", error)).partition("\n")[0][:200]
    return os.strerror(error.errno) if isinstance(error, OSError) and error.errno else ""


def start_logging(settings: Settings) -> None:
    """Log to stderr, starting with any setting that is ignored because it is misspelt."""
    handler = logging.StreamHandler()
    handler.setFormatter(OneLine(settings))
    handler.setLevel(settings.log_level.upper())
    # Below warnings, libraries log whole payloads.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for ours in ("bot", "tools"):
        logging.getLogger(ours).setLevel(settings.log_level.upper())
    for noisy in ("sqlglot", "waitress.queue", "slack_bolt"):
        logging.getLogger(noisy).setLevel(logging.ERROR)
    # Python's own hook prints many lines, and the exception's message.
    if threading.excepthook is threading.__excepthook__:
        threading.excepthook = lambda crash: log.error("thread crashed", exc_info=crash.exc_value)
    for misspelling in misspellings().values():
        log.warning(misspelling)
