#include <liburing.h>

/* What the read gives, or 0 if the kernel refuses io_uring. `between` runs once the ring is there.
 */
int read_through_ring(int file, void* data, unsigned size, void (*between)(void)) {
  struct io_uring ring;
  struct io_uring_cqe* done = NULL;
  if (io_uring_queue_init(4, &ring, 0) != 0) return 0;
  between();
  io_uring_prep_read(io_uring_get_sqe(&ring), file, data, size, 0);
  io_uring_submit(&ring);
  const int result = io_uring_wait_cqe(&ring, &done) == 0 ? done->res : -1;
  io_uring_queue_exit(&ring);
  return result;
}
