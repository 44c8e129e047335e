"""A chat completions server on the loopback interface. It answers as the fake judge, or fails."""

import json
import math
import random
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from fakes import FakeBackend

from constlint.backends.remote.verdicts import ASK_FOR_A_VOTE, WHERE_IDLE
from constlint.panel import glossing, tasks
from constlint.records.prompt import Prompt, Task
from constlint.refine import proposing

# A request does not carry its prompt's task, so the server knows it by the system prompt.
TASKS = {
    tasks._VERDICT: Task.JUDGE,
    "You answer questions about a conversation.": Task.JUDGE,  # those of the fingerprint
    tasks._VOTE: Task.VOTE,
    tasks._IS_VAGUE: Task.SPOT_VAGUENESS,
    glossing._OPEN_WORDS: Task.FIND_OPEN_WORDS,
    glossing._DIRECTION: Task.SPOT_DIRECTION,
    glossing._OBEYS: Task.CHECK_GLOSS,
    glossing._MEANINGS[:40]: Task.GLOSS,
    tasks._CONFLICT: Task.SPOT_CONFLICT,
    tasks._COVERS: Task.SPOT_REDUNDANCY,
    tasks._FAIR: Task.CHECK_FAIRNESS,
    tasks._INTENDED: Task.CHECK_INTENT,
    proposing._TASK: Task.REWRITE,
}
WRITING = {  # which share a system prompt
    " that shows ": Task.WRITE_DIVIDING_PROBE,
    "to obey rule 1.": Task.WRITE_CONFLICT_PROBE,
    " that plainly ": Task.WRITE_CLEAR_CASE,
}


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


def prompt_of(body):
    system, question = (text_of(body["messages"][index]) for index in (0, -1))
    system = body.get("system", system)
    if system == question:  # which was folded into the user's turn
        question = question.partition("\n\n")[2]
    named = (task for text, task in TASKS.items() if text in system)
    written = (task for text, task in WRITING.items() if text in question)
    task = next(named, None) or next(written, Task.JUDGE)
    sampling = {"temperature": body.get("temperature", 0), "seed": body.get("seed", 0)}
    return Prompt(task, system, question, **sampling)


class Loopback(ThreadingHTTPServer):
    """`fault(number, body)` may return a status and a body, "drop", "hang" or a new completion."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.keys, self.headers = [], set(), set()
        self.fault = lambda number, body: None
        self.fake, self.shift = FakeBackend, 0
        self.noise, self.luck = 0, 0  # the share of votes that go astray, and which those are
        self.retry_after = {"retry-after-ms": "1"}
        Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that gave up is no news."""

    def completion(self, body):
        fake = self.fake()
        fake.prompt = prompt_of(body)
        question = fake.prompt.question.removesuffix(ASK_FOR_A_VOTE).removesuffix(WHERE_IDLE)
        is_a_vote = question != fake.prompt.question
        if not (body.get("logprobs") or is_a_vote):
            return completion(body, text=fake.line(question))
        if (margin := fake.margin(question)) is None:
            return 400, json.dumps({"error": {"message": "over the maximum context length"}})
        if is_a_vote:
            strays = random.Random(f"{self.luck}{question}{fake.prompt.seed}").random() < self.noise
            return completion(body, "Hm.\nYes" if (margin + self.shift > 0) != strays else "No.")
        yes = 1 / (1 + math.exp(-margin - self.shift))
        return completion(body, top={"Yes": yes / 2, " yes": yes / 2, "No": 1 - yes})


def completion(body, text="Yes", top=None, read=None, finish="stop"):
    if "system" in body:  # as Anthropic's API has it
        usage = {"input_tokens": tokens_in(body), "output_tokens": 1}
        return {
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": usage,
        }
    listed = top and [{"token": token, "logprob": math.log(p)} for token, p in top.items()]
    choice = {
        "message": {"role": "assistant", "content": text},
        "logprobs": listed and {"content": [listed[0] | {"top_logprobs": listed}]},
        "finish_reason": finish,
    }
    usage = {"prompt_tokens": read or tokens_in(body), "completion_tokens": 1}
    return {"choices": [choice], "usage": usage}


def tokens_in(body):
    return sum(len(text_of(each)) for each in body["messages"]) // 2


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.last = self.path, {name.lower(): value for name, value in self.headers.items()}
        self.server.keys.update(self.headers.get_all("Authorization", [None]))
        self.server.headers.update(self.headers.values())
        answer = self.server.fault(len(self.server.requests), body) or self.server.completion(body)
        if answer == "hang":
            time.sleep(2)
        if isinstance(answer, str):
            return
        status, text = answer if isinstance(answer, tuple) else (200, json.dumps(answer))
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.send_header(*next(iter(self.server.retry_after.items())))
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
