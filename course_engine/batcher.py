"""Runs every caller's request on one OpenVINO pipeline, a step at a time."""

import os
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
import openvino as ov
import openvino_genai as genai
from tokenizers import Tokenizer

BLOCK = 32  # tokens: the unit of the engine's cache on a CPU
BLOCKS = 800  # 0.95 GB for the reference model
FREE_TOKENS = 8  # a step with this many takes hardly longer than a step with one
SETTINGS = {
    "prompt_lookup": True,  # guess the next tokens from the prompt, and check them
    "INFERENCE_PRECISION_HINT": "f32",
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": 256,
    "CPU_RUNTIME_CACHE_CAPACITY": 500,  # compiled routines, which would take 1 GB
}


@dataclass(eq=False)
class Job:
    """One request. The batcher writes its results, and then signals `progress`."""

    prompt: list[int]
    config: genai.GenerationConfig
    stops: list[str]
    progress: SimpleQueue[None] = field(default_factory=SimpleQueue)
    abandoned: bool = False
    handle: Any = None
    cached: int = 0
    written: list[int] = field(default_factory=list)
    text: str = ""
    ending: str = ""  # "stop", "length" or "error"
    error: str = ""
    status: int = 200


class CacheCount:
    """How much of a prompt the engine has cached, which it does not say itself.

    This follows its rule: whole blocks, of which the least recently used go first.
    """

    def __init__(self) -> None:
        self.blocks: OrderedDict[int, None] = OrderedDict()

    def keys(self, tokens: list[int]) -> Iterator[int]:
        key = 0
        for end in range(BLOCK, len(tokens), BLOCK):  # the last token is never cached
            key = hash((key, *tokens[end - BLOCK : end]))
            yield key

    def known(self, tokens: list[int]) -> int:
        return BLOCK * sum(key in self.blocks for key in self.keys(tokens))

    def add(self, tokens: list[int]) -> None:
        for key in reversed(list(self.keys(tokens))):
            self.blocks[key] = None
            self.blocks.move_to_end(key)
        while len(self.blocks) > BLOCKS:
            self.blocks.popitem(last=False)


def load(folder: Path) -> genai.ContinuousBatchingPipeline:
    scheduler = genai.SchedulerConfig()
    scheduler.enable_prefix_caching = True
    scheduler.num_kv_blocks = BLOCKS
    return genai.ContinuousBatchingPipeline(folder, scheduler, "CPU", SETTINGS)


class Batcher:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pipeline = load(folder)
        self.tokenizer = Tokenizer.from_file(os.fspath(folder / "tokenizer.json"))
        self.waiting: SimpleQueue[Job] = SimpleQueue()
        self.running: list[Job] = []
        self.cache = CacheCount()
        self.numbers = count()

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def work(self) -> bool:
        """Take in a request, and make one step. False if there was nothing to do."""
        with suppress(Empty):
            if not self.running:
                self.admit(self.waiting.get(timeout=0.5))
            elif self.has_room():
                self.admit(self.waiting.get_nowait())
        if not self.running:
            return False
        self.step()
        time.sleep(0.001)  # a step holds the GIL, which the callers' threads need
        return True

    def has_room(self) -> bool:
        """Prompts are read in turn, so that a shared start is read only once."""
        all_read = all(job.written for job in self.running)
        return all_read and self.pipeline.get_metrics().cache_usage < 80  # per cent

    def admit(self, job: Job) -> None:
        if job.abandoned:
            return
        callers = 1 + len(self.running) + self.waiting.qsize()
        job.config.num_assistant_tokens = max(1, FREE_TOKENS // callers - 1)
        job.config.max_ngram_size = 4
        job.cached = self.cache.known(job.prompt)
        tokens = ov.Tensor(np.array([job.prompt], np.int64))
        try:
            job.handle = self.pipeline.add_request(
                next(self.numbers), tokens, job.config
            )
        except RuntimeError as error:
            self.fail(job, error)
        else:
            self.running.append(job)

    def step(self) -> None:
        try:
            self.pipeline.step()
        except RuntimeError as error:
            self.start_afresh(error)
        for job in self.running:
            self.collect(job)
        self.running = [job for job in self.running if not job.ending]

    def start_afresh(self, error: RuntimeError) -> None:
        """A failed step spoils the pipeline.

        The usual cause is a schema, which is compiled at its job's first token. The
        other callers are told to try again, as a client does by itself.
        """
        for job in self.running:
            has_schema = job.config.structured_output_config is not None
            job.handle = None
            self.fail(job, error, 400 if has_schema and not job.written else 503)
        del self.pipeline  # first, so that two are never in memory
        self.pipeline = load(self.folder)
        self.cache = CacheCount()

    def fail(self, job: Job, error: RuntimeError, status: int = 400) -> None:
        job.error = str(error).strip().splitlines()[-1].rpartition(": ")[2]
        job.status = status
        job.ending = "error"
        job.progress.put(None)

    def collect(self, job: Job) -> None:
        """Take a job's new tokens, and end it if it is done."""
        if job.ending:
            return
        before = len(job.written)
        while job.handle.can_read():
            for output in job.handle.read().values():
                job.written += output.generated_ids
        is_over = job.handle.get_status() != genai.GenerationStatus.RUNNING
        if len(job.written) == before and not is_over and not job.abandoned:
            return
        ending = self.read_to_stop(job, before) or ("length" if is_over else "")
        if ending or job.abandoned:
            job.handle.stop()
        if job.written and (ending or not before):
            self.cache.add(job.prompt + job.written)
        job.ending = "stop" if job.abandoned else ending
        job.progress.put(None)

    def read_to_stop(self, job: Job, before: int) -> str:
        """Update the text. One step may have written several tokens past a stop."""
        text = job.text
        for end in range(before + 1, len(job.written) + 1):
            text = self.tokenizer.decode(job.written[:end], skip_special_tokens=False)
            if places := [text.index(stop) for stop in job.stops if stop in text]:
                job.text = text[: min(places)]
                del job.written[end:]
                return "stop"
        job.text = text
        return ""
