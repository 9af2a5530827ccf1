/* Gannet from C. Later releases only add to this file.
 *
 * A function that can fail returns null or false, and gannet_last_error() then names the cause. */
#ifndef GANNET_C_API_H
#define GANNET_C_API_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming) */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A compiled model. Threads may share it. */
typedef struct GannetProgram GannetProgram;
/* One stream of calls, with its recurrent state. Use it from one thread at a time. */
typedef struct GannetRunner GannetRunner;

enum {
  GANNET_FLOAT32,
  GANNET_FLOAT16,
  GANNET_INT8,
  GANNET_UINT8,
  GANNET_INT16,
  GANNET_INT32,
  GANNET_INT64,
  GANNET_BOOL,
  GANNET_UINT16,
  GANNET_UINT32,
  GANNET_UINT64,
  GANNET_FLOAT64
};

enum { GANNET_MAX_RANK = 8 };

/* Dense elements in row-major order. */
typedef struct {
  int32_t type;
  int32_t rank;
  int64_t shape[GANNET_MAX_RANK];
  const void* data;
  size_t bytes;
} GannetTensor;

/* An input or output. Its pointers last as long as the program. */
typedef struct {
  const char* name;
  /* It has no data. A rank or size that each call decides is -1, and `bytes` is then 0. */
  GannetTensor tensor;
  /* real = scale * (stored - zero point). There are none, one, or one for each index along `axis`. */
  size_t scale_count;
  const float* scales;
  const int32_t* zero_points;
  int32_t axis;
} GannetPort;

const char* gannet_version(void);

/* Of the last call on this thread that failed. */
const char* gannet_last_error(void);

/* `backends` is a list such as "GpuAcc,CpuAcc,CpuRef", or null for the default. Bytes are copied. */
GannetProgram* gannet_program_from_file(const char* path, const char* backends);
GannetProgram* gannet_program_from_bytes(const void* model, size_t bytes, const char* backends);
/* Its runners keep working. */
void gannet_program_free(GannetProgram* program);

size_t gannet_input_count(const GannetProgram* program);
size_t gannet_output_count(const GannetProgram* program);
bool gannet_input(const GannetProgram* program, size_t index, GannetPort* port);
bool gannet_output(const GannetProgram* program, size_t index, GannetPort* port);

/* Zero threads means all there are. */
GannetRunner* gannet_runner_new(const GannetProgram* program, int threads);
void gannet_runner_free(GannetRunner* runner);

/* Reads the inputs in place, and describes the outputs, whose data is valid until the next run returns. If it
 * fails, the state is as it was. */
bool gannet_run(GannetRunner* runner, const GannetTensor* inputs, size_t input_count, GannetTensor* outputs,
                size_t output_count);

/* Returns to the state before the first run. */
bool gannet_reset(GannetRunner* runner);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming) */

#endif
