"""Two mistakes that differ only in their Python frames, and what else its argument asks for."""
# mypy: ignore-errors
import ctypes
import os
import sys
import threading
import time

from minicl import Buffer, cl, queue


def finish(buffer, pointer):
    buffer.unmap(pointer)


def twice():
    left = Buffer()
    pointer = left.map()
    left.unmap(pointer)
    left.unmap(pointer)  # first
    right = Buffer()
    pointer = right.map()
    finish(right, pointer)
    finish(right, pointer)  # second


def store():
    frame = Buffer()
    pointer = frame.map()
    frame.unmap(pointer)
    ctypes.memset(pointer.value + 8192, 1, 4096)  # store


def fork():
    for child in (False, True):
        if child and os.fork() != 0:
            os.wait()
            break
        cl.clCreateBuffer(None, 0, 1, None, None)  # fork


def generate():
    for turn in range(5000):
        exec(compile("cl.clFlush(queue)", f"<turn {turn}>", "exec"))
    exec(compile("Buffer()", "<last>", "exec"))  # generate


def edit():
    with open(__file__, "a") as own:
        own.write("\n")
    twice()


def lock():
    import fcntl
    own = open(__file__, "r+")
    fcntl.lockf(own, fcntl.LOCK_EX)
    Buffer()
    if os.fork() == 0:
        try:
            fcntl.lockf(own, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            print("still locked", flush=True)
        os._exit(0)
    os.wait()


def daemons():
    def spin():
        while True:
            cl.clFlush(queue)

    for _ in range(4):
        threading.Thread(target=spin, daemon=True).start()
    time.sleep(0.05)


def extension():
    library = ctypes.CDLL(sys.argv[2])
    library.makeBuffer.restype = ctypes.c_void_p
    handle = library.makeBuffer(queue)  # handle
    library.unmapWrongly(queue, ctypes.c_void_p(handle))  # extension


globals()[sys.argv[1]]()
