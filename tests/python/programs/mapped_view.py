"""With PyOpenCL, a kernel runs on a buffer that is still mapped."""
import numpy
import pyopencl as cl
import pyopencl.array

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = "kernel void clear(global int* out) { out[get_global_id(0)] = 0; }"
clear = cl.Program(queue.context, source).build().clear
data = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4096)  # data
view, _ = cl.enqueue_map_buffer(queue, data, cl.map_flags.WRITE, 0, (1024,), numpy.int32)
clear(queue, (1024,), None, data)  # launch
view.base.release(queue)
values = pyopencl.array.to_device(queue, numpy.arange(8, dtype=numpy.int32))  # values
doubled = values * 2  # doubled
queue.finish()
