"""usage: scripted.py COUNT. The load `launch`, through PyOpenCL."""

import sys
import time

import pyopencl as cl

SOURCE = """kernel void copy(global const int* from, global int* to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}"""

context = cl.Context(dev_type=cl.device_type.ALL)
queue = cl.CommandQueue(context)
copy = cl.Program(context, SOURCE).build().copy
ring = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytes(4096)) for _ in range(8)]


def launch(count: int) -> None:
    for turn in range(1, count + 1):
        done = copy(queue, (1,), None, ring[(turn - 1) % 8], ring[turn % 8])
        if turn % 200 == 0:
            done.wait()
    queue.finish()


launch(8)
start = time.perf_counter()
launch(int(sys.argv[1]))
print(time.perf_counter() - start, 0)
