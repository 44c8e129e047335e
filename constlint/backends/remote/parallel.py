"""Ask a server several prompts at a time, in the order that suits its cache of prefixes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from queue import SimpleQueue
from threading import Event, Thread
from typing import TypeVar

from constlint.records.prompt import Prompt, by_prefix

Answer = TypeVar("Answer")
WORTH_CACHING = 2000  # characters: no provider keeps a shorter prefix


def in_parallel(
    prompts: Sequence[Prompt], answer: Callable[[Prompt], Answer], at_once: int
) -> Iterator[dict[int, Answer]]:
    """Yield answers by their prompt's index. After a failure, those in flight are still yielded."""
    waiting = iter(by_prefix(prompts))
    finished: SimpleQueue[dict[int, Answer] | Exception] = SimpleQueue()
    cached: dict[str, Event] = {}

    def work(index: int) -> None:
        prompt, done = prompts[index], Event()
        # The first question about a long conversation goes alone, and the others find it cached.
        is_long = prompt.shared >= WORTH_CACHING
        first = cached.setdefault(prompt.question[: prompt.shared], done) if is_long else done
        try:
            if first is not done:
                first.wait()
            finished.put({index: answer(prompt)})
        except Exception as error:
            finished.put(error)
        finally:
            done.set()

    running = 0
    failure: Exception | None = None
    while True:
        for index in islice(waiting, 0 if failure else at_once - running):
            # Python waits at exit for a pool's threads, and so would Ctrl-C.
            Thread(target=work, args=[index], daemon=True).start()
            running += 1
        if not running:
            break
        result = finished.get()
        running -= 1
        if isinstance(result, Exception):
            failure = failure or result
        else:
            yield result
    if failure:
        raise failure
