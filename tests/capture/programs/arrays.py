"""PyOpenCL brings the loader in with an extension module."""
import numpy
import pyopencl
import pyopencl.array

queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
numbers = pyopencl.array.to_device(queue, numpy.arange(1000, dtype=numpy.int32))
print((numbers + numbers).get().sum())
