"""A scripted HTTP server on the loopback interface."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

HANG = object()


@contextmanager
def serving(*replies):
    """Answers with each (status, body[, headers]) in turn, and then keeps to the last."""
    script, requests, closing = list(replies), [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            reply = script.pop(0) if len(script) > 1 else script[0]
            if reply is HANG:
                closing.wait()
                return
            status, content, headers = (*reply, {})[:3]
            data = (content if isinstance(content, str) else json.dumps(content)).encode()
            with suppress(OSError):
                self.send_response(status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(data),
                    **headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", requests=requests)
        finally:
            closing.set()
            server.shutdown()


def chat(text):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return 200, {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "gpt-4o-mini",
        "choices": [choice],
        "usage": usage,
    }


def refusal(status, message, **headers):
    return (
        status,
        {"error": {"message": message}},
        {name.replace("_", "-"): value for name, value in headers.items()},
    )


class Clock:
    """Stands in for the back-off's `time`, so that a wait is recorded and takes none."""

    def __init__(self, monkeypatch):
        self.now, self.waits = 0.0, []
        monkeypatch.setattr("sqlverdict.llm.backoff.time", self)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.waits.append(seconds)
        self.now += seconds
