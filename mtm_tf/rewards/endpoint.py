"""Posting JSON to a service that may be busy, slow or cut off."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import requests
import tenacity
import urllib3

from mtm_tf.errors import MtmError
from mtm_tf.formats.labelled import number
from mtm_tf.messages import warn
from mtm_tf.rewards.service_config import ServiceConfig

_TOO_MANY_REQUESTS = 429
_PASSING_STATUSES = {408, _TOO_MANY_REQUESTS, 500, 502, 503, 504}
_HINTS = {
    401: "Check its key.",
    403: "Check its key, and what the key is allowed to do.",
    404: "Check its url.",
    413: "The request is too large: lower batch_size, or shorten the texts.",
    **dict.fromkeys([400, 422], "Check its body and batch_size."),
    **dict.fromkeys([301, 302, 303, 307, 308], "Redirects are not followed: give the final url."),
}
_AFTER_A_FAULT = tenacity.wait_exponential(multiplier=1, max=60)
# 5, 10, 20, 40 and 60 seconds outlast a quota that is counted by the minute.
_AFTER_A_QUOTA = tenacity.wait_exponential(multiplier=5, max=60)
_READ_BYTES = 1 << 16


class _PassingFault(Exception):
    """Says what the service did, in words that follow its name."""

    def __init__(self, what: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(what)
        self.status, self.wait = status, wait


class Endpoint:
    """Messages call it `name`, because its address and headers may hold keys."""

    def __init__(
        self, name: str, url: str, headers: Mapping[str, str], config: ServiceConfig
    ) -> None:
        self._name, self._url, self._config = name, url, config
        self._session = requests.Session()
        self._session.headers.update(headers)

    def post(self, body: Any) -> Any:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PassingFault),
            stop=tenacity.stop_after_attempt(1 + self._config.retries),
            wait=self._seconds_to_wait,
            before_sleep=self._announce_wait,
            reraise=True,
        )
        try:
            return retrying(self._post_once, body)
        except _PassingFault as fault:
            raise MtmError(f"{self._name} {fault}, and no retries are left.") from None

    def _post_once(self, body: Any) -> Any:
        timeout = self._config.timeout
        deadline = time.monotonic() + timeout
        try:
            # A redirect would send the text to an address that the user did not name.
            with self._session.post(
                self._url, json=body, timeout=timeout, allow_redirects=False, stream=True
            ) as reply:
                self._require_success(reply)
                content = _read_before(deadline, reply)
        except requests.exceptions.SSLError:
            raise MtmError(f"{self._name} has no TLS certificate that can be trusted.") from None
        except (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError) as error:
            raise _PassingFault(f"gave no answer ({type(error).__name__})") from None
        except (requests.RequestException, UnicodeError) as error:
            raise MtmError(
                f"{self._name} has a url, a header or a body that cannot be sent "
                f"({type(error).__name__})."
            ) from None
        return self._parsed(content)

    def _require_success(self, reply: requests.Response) -> None:
        status = reply.status_code
        what = f"answered with status {status}"
        if status in _PASSING_STATUSES:
            wait = _seconds_asked_for(reply.headers.get("Retry-After", ""))
            if wait is not None and wait > self._config.max_wait:
                raise MtmError(
                    f"{self._name} {what}, and asks for a wait of {wait:.0f} s. Repeat the "
                    f"command then, or raise max_wait from {self._config.max_wait:g}."
                )
            raise _PassingFault(what, status, wait)
        if not 200 <= status < 300:
            raise MtmError(f"{self._name} {what}. {_HINTS.get(status, '')}".strip())

    def _parsed(self, content: bytes) -> Any:
        try:
            return json.loads(content)
        except ValueError, RecursionError:
            # A reply that does not state its length shows a cut only by its unfinished JSON.
            if content.lstrip()[:1] in (b"", b"{", b"["):
                raise _PassingFault("gave a reply that is cut short or is broken JSON") from None
            raise MtmError(f"{self._name} gave a reply that is not the JSON expected.") from None

    def _seconds_to_wait(self, state: tenacity.RetryCallState) -> float:
        fault = _fault_of(state)
        if fault.wait is not None:
            return fault.wait
        backoff = _AFTER_A_QUOTA if fault.status == _TOO_MANY_REQUESTS else _AFTER_A_FAULT
        return min(backoff(state), self._config.max_wait)

    def _announce_wait(self, state: tenacity.RetryCallState) -> None:
        warn(
            f"{self._name} {_fault_of(state)}. Waiting {state.upcoming_sleep:.3g} s before retry "
            f"{state.attempt_number} of {self._config.retries}."
        )


def _fault_of(state: tenacity.RetryCallState) -> _PassingFault:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, _PassingFault)
    return fault


def _read_before(deadline: float, reply: requests.Response) -> bytes:
    """requests' time-out is for each read, so it never ends a reply that trickles."""
    content = bytearray()
    while part := reply.raw.read1(_READ_BYTES, decode_content=True):
        content += part
        if time.monotonic() > deadline and not reply.raw.closed:
            raise _PassingFault("gave no answer in time")
    return bytes(content)


def _seconds_asked_for(retry_after: str) -> float | None:
    """urllib3 refuses a fraction, which services do send."""
    seconds = number(retry_after)
    if seconds is None:
        with suppress(ValueError):
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
    return seconds if seconds is not None and seconds >= 0 else None
