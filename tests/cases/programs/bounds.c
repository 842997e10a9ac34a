// Calls and accesses that run past the host's memory, or past a map.
#include <malloc.h>
#include <sys/mman.h>

#include "tests/cases/scenario.h"

#define UPLOAD(from, size) \
  clEnqueueWriteBuffer(queue, filled(), CL_TRUE, 0, size, from, 0, NULL, NULL)
#define READ_TO(data, to, size) clEnqueueReadBuffer(queue, data, CL_TRUE, 0, size, to, 0, NULL, NULL)
#define SVM_COPY(to, from, size) clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 0, NULL, NULL)
#define IMAGE_OF(pixels) clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &kRgba, 30, 32, 0, pixels, NULL)

static int table[100];
static const cl_image_format kRgba = {CL_RGBA, CL_UNORM_INT8};

static cl_mem imageOver(cl_mem_flags flags, size_t rowPitch, void* pixels) {
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                               .image_width = 30,
                               .image_height = 32,
                               .image_row_pitch = rowPitch};
  cl_mem image = clCreateImage(context, flags, &kRgba, &shape, pixels, NULL);
  if (image == NULL) exit(kUnsupported);
  return kept(image);
}

SCENARIO(heap_block_one_element_short) {
  int* samples = calloc(9, sizeof(int));
  UPLOAD(samples, 10 * sizeof(int));  // expect: host-memory-too-small error
  free(samples);
}

SCENARIO(heap_block_from_its_middle) {
  char* frame = calloc(1, 1 << 20);
  UPLOAD(frame + (1 << 20) - kHalf, kHalf);
  UPLOAD(frame + (1 << 20) - kHalf, kHalf + 1);  // expect: host-memory-too-small error
  free(frame);
}

SCENARIO(heap_block_that_realloc_has_shrunk) {
  char* frame = realloc(calloc(1, kBytes), kHalf);
  UPLOAD(frame, kBytes);  // expect: host-memory-too-small error
  free(frame);
}

SCENARIO(blocks_of_every_size_fit_exactly) {
  cl_mem data = filled();
  for (size_t size = 1; size <= kBytes; size += size / 7 + 1) {
    void* aligned = NULL;
    require(posix_memalign(&aligned, 256, size) == 0);
    char* blocks[] = {malloc(size), realloc(malloc(size / 2), size), aligned};
    for (int i = 0; i < 3; i++) {
      clEnqueueReadBuffer(queue, data, CL_TRUE, 0, size, blocks[i], 0, NULL, NULL);
      clEnqueueReadBuffer(queue, data, CL_TRUE, 0, 1, blocks[i] + size - 1, 0, NULL, NULL);
      free(blocks[i]);
    }
  }
}

SCENARIO(all_that_the_allocator_promises) {
  void* block = malloc(1001);
  READ_TO(filled(), block, malloc_usable_size(block));
  free(block);
}

SCENARIO(a_refused_call_touches_nothing) {
  void* block = calloc(1, 16);
  cl_mem data = filled();
  require(READ_TO(data, block, 2 * (size_t)kBytes) == CL_INVALID_VALUE);
  READ_TO(data, block, 16);
  free(block);
}

SCENARIO(static_array) {
  UPLOAD(table, sizeof table);
  UPLOAD(table + 1, sizeof table);  // expect: host-memory-too-small error
}

SCENARIO(local_array) {
  int few[16] = {0};
  UPLOAD(few, sizeof few);
  UPLOAD(few, 512);  // expect: host-memory-too-small error
}

SCENARIO(told_before_the_crash) {
  const size_t page = sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem data = filled();
  munmap(pages + page, page);
  READ_TO(data, pages + page - 8, 64);  // expect: host-memory-too-small error
}

SCENARIO(heap_array_under_larger_buffers) {
  void* samples = calloc(1, kBytes - 4);
  kept(BUFFER(CL_MEM_COPY_HOST_PTR, samples));  // expect: host-memory-too-small error
  kept(BUFFER(CL_MEM_USE_HOST_PTR, samples));   // expect: host-memory-too-small error
}

SCENARIO(image_without_its_last_padding) {
  void* pixels = calloc(1, 31 * 128 + 30 * 4);
  imageOver(CL_MEM_COPY_HOST_PTR, 0, pixels);
  const size_t origin[] = {0, 0, 0}, region[] = {30, 32, 1};
  clEnqueueWriteImage(queue, imageOver(0, 0, NULL), CL_TRUE, origin, region, 128, 0, pixels, 0,
                      NULL, NULL);
  free(pixels);
}

SCENARIO(heap_array_of_three_channels_for_an_image_of_four) {
  void* pixels = calloc(30 * 32, 3);
  kept(IMAGE_OF(pixels));  // expect: host-memory-too-small error
  free(pixels);
}

SCENARIO(upload_past_a_pinned_region) {
  cl_mem pinned = filled();
  void* staging = MAP_PART(pinned, CL_MAP_WRITE, 0, kHalf);
  UPLOAD(staging, kHalf);
  UPLOAD(staging, kBytes);  // expect: host-memory-too-small error
  UNMAP(pinned, staging);
}

SCENARIO(copy_past_an_svm_allocation) {
  void* shared = clSVMAlloc(context, 0, kHalf - 4, 0);
  if (shared == NULL) exit(kUnsupported);
  SVM_COPY(shared, host, kHalf - 4);
  SVM_COPY(host, shared, kHalf);  // expect: host-memory-too-small error
  clSVMFree(context, shared);
}

SCENARIO(store_past_a_region) {  // access
  cl_mem data = filled();
  volatile int* view = MAP_PART(data, CL_MAP_WRITE, 0, kHalf);
  for (int i = 0; i < kCount; i++) view[i] = 2;  // expect: access-outside-map error
  UNMAP(data, (void*)view);
}

SCENARIO(load_before_a_region) {  // access
  cl_mem data = filled();
  const volatile int* view = MAP_PART(data, CL_MAP_READ, kHalf, kHalf);
  host[0] = view[-1];  // expect: access-outside-map error
  UNMAP(data, (void*)view);
}

SCENARIO(store_in_the_last_page_shows_at_the_unmap) {  // access
  cl_mem data = filled();
  volatile int* view = MAP_PART(data, CL_MAP_WRITE, 0, 1000);
  view[250] = 2;
  UNMAP(data, (void*)view);  // expect: access-outside-map error
}

SCENARIO(regions_of_odd_sizes_are_used_whole) {
  cl_mem data = filled();
  for (size_t size = 1; size < kHalf; size = size * 3 + 1) {
    char* view = MAP_PART(data, CL_MAP_READ | CL_MAP_WRITE, size % 1000, size);
    memset(view, 'x', size - 1);
    view[size - 1] = 0;
    require(strlen(view) == size - 1);
    UNMAP(data, view);
  }
}

SCENARIO(an_image_is_written_by_its_pitch) {
  cl_mem image = imageOver(0, 0, NULL);
  const size_t origin[] = {0, 0, 0}, region[] = {20, 8, 1};
  size_t pitch = 0;
  void* view = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, origin, region, &pitch, NULL,
                                 0, NULL, NULL, NULL);
  memset(view, 1, pitch * region[1]);
  UNMAP(image, view);
}
