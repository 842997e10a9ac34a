// For stand-ins that have no driver behind them, and answer each query themselves.
#pragma once

#include <string.h>

#include "tests/drivers/all_opencl.h"

#define INFO cl_uint name, size_t room, void *value, size_t *sizeOut
#define WAITS cl_uint waitCount, const cl_event *waits, cl_event *event
#define ANSWER(type, content) answer(&(type){content}, sizeof(type), room, value, sizeOut)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, value, sizeOut)

static inline cl_int answer(const void* bytes, size_t size, size_t room, void* value,
                            size_t* sizeOut) {
  if (value && room < size) return CL_INVALID_VALUE;
  if (value) memcpy(value, bytes, size);
  if (sizeOut) *sizeOut = size;
  return CL_SUCCESS;
}
