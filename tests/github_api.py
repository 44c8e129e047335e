"""One pull request of GitHub's API on the loopback interface, which refuses what GitHub does."""

import json
import re
from difflib import unified_diff
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

from markdown_it import MarkdownIt

TOKEN, HEAD, PULL = "ghs_s3cret", "a" * 40, "/api/repos/me/mine/pulls/7"


class GitHub(HTTPServer):
    """`files` holds each path's text in the base and in the head. `fault` answers any request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api"
        self.files, self.reviews, self.requests = {}, [], []
        self.head, self.may_write, self.fault = HEAD, True, None
        Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    @property
    def comments(self):
        return [each for review in self.reviews for each in review["comments"]]

    def applied(self, path):
        """The file's lines in the head, once every suggestion is committed."""
        lines = self.files[path][1].splitlines()
        for each in sorted(self.comments, key=lambda each: -each["line"]):
            (fence,) = (t for t in MarkdownIt().parse(each["body"]) if t.info == "suggestion")
            first = each.get("start_line", each["line"])
            lines[first - 1 : each["line"]] = fence.content.removesuffix("\n").split("\n")
        return lines

    def get(self, path, page, size):
        if path == PULL:
            return 200, {"head": {"sha": self.head}}
        listed = {
            f"{PULL}/files": [
                {"filename": name} | ({"patch": patch} if (patch := self._patch(name)) else {})
                for name in sorted(self.files)
            ],
            f"{PULL}/reviews": [{"body": each["body"]} for each in self.reviews],
            f"{PULL}/comments": self.comments,
        }
        if path not in listed:
            return 404, {"message": "Not Found"}
        return 200, listed[path][(page - 1) * size : page * size]

    def post(self, path, review):
        if path != f"{PULL}/reviews":
            return 404, {"message": "Not Found"}
        if not self.may_write:
            return 403, {"message": "Resource not accessible by integration"}
        bodies = [each["body"] for each in (review, *review["comments"])]
        rules = {
            "the commit is unknown": review["commit_id"] == self.head,
            "the review would stay pending": review.get("event") == "COMMENT",
            "a body is blank or too long": all(0 < len(each) <= 65_536 for each in bodies),
            "line must be part of the diff": all(map(self._is_in_one_hunk, review["comments"])),
        }
        if errors := [error for error, holds in rules.items() if not holds]:
            return 422, {"message": "Unprocessable Entity", "errors": errors}
        self.reviews.append(review)
        return 200, {"id": len(self.reviews)}

    def _patch(self, name):
        base, head = (text.splitlines(keepends=True) for text in self.files.get(name, ("", "")))
        ended = "\n\\ No newline at end of file\n"
        lines = [each + ended * (each[-1] != "\n") for each in unified_diff(base, head)]
        return "".join(lines[2:]).removesuffix("\n")

    def _is_in_one_hunk(self, comment):
        first, last = comment.get("start_line", comment["line"]), comment["line"]
        if comment["side"] != "RIGHT" or ("start_line" in comment and first >= last):
            return False
        hunks = re.findall(r"(?m)^@@ \S+ \+(\d+),?(\d*)", self._patch(comment["path"]))
        return any(int(at) <= first and last < int(at) + int(size or 1) for at, size in hunks)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = {name: int(value) for name, (value,) in parse_qs(address.query).items()}
        page, size = query.get("page", 1), min(query.get("per_page", 30), 100)
        self._answer(lambda: self.server.get(address.path, page, size))

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._answer(lambda: self.server.post(self.path, review))

    def _answer(self, usual):
        self.server.requests.append(self.path)
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, answer = 401, {"message": "Bad credentials"}
        else:
            status, answer = self.server.fault or usual()
        if status is None:
            return
        body = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
