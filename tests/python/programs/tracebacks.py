"""Calls OpenCL from each kind of frame that CPython has."""
# mypy: ignore-errors
import sys
import threading

from minicl import witness


def generator():
    yield witness()
    yield from (witness() for _ in range(2))


async def coroutine():
    witness()


class Größe:
    witness()

    def __init__(self):
        witness()

    def __del__(self):
        witness()

    @property
    def 幅(self):
        return witness()


def recurse(depth):
    return recurse(depth - 1) if depth else witness()


def hot():
    """Often enough for the interpreter to specialise the instructions."""
    for turn in range(3000):
        if turn % 500 == 0:
            witness()
        elif turn % 999 == 0:
            Größe()


def trace(frame, event, argument):
    return trace


list(generator())
try:
    coroutine().send(None)
except StopIteration:
    witness()
_ = Größe().幅
recurse(20)
sorted([1, 2], key=lambda _: witness() or 0)
_ = [
    witness()
    for _ in range(2)
]
hot()
thread = threading.Thread(target=hot)
thread.start()
thread.join()
sys.settrace(trace)
recurse(1)
sys.settrace(None)
# Each is freed before the next is made, mostly at the same address.
for turn in range(40):
    text = "\n" * (turn % 4 * 150) + "_ = 0;" * (turn % 5 * 10) + "witness()"
    exec(compile(text, ["<a>", "<b>", "<\U0001f40d>"][turn % 3], "exec"))
