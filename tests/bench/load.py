"""usage: load.py DEPTH COUNT. Calls that the driver answers at once, under DEPTH Python frames."""
import ctypes
import sys
import time

cl = ctypes.CDLL("libOpenCL.so.1")
cl.clCreateContextFromType.restype = ctypes.c_void_p
context = ctypes.c_void_p(cl.clCreateContextFromType(None, ctypes.c_uint64(1), None, None, None))


def calls(depth: int, count: int) -> None:
    if depth > 2:
        return calls(depth - 1, count)
    retain, release = cl.clRetainContext, cl.clReleaseContext
    for _ in range(count // 2):
        retain(context)
        release(context)


if not context:
    sys.exit("load.py: there is no OpenCL device")
start = time.perf_counter()
calls(int(sys.argv[1]), int(sys.argv[2]))
print(time.perf_counter() - start, 0)
