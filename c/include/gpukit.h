/* gpukit for C, and for any language that calls C. docs/c.md has the rules. */
#ifndef GPUKIT_H
#define GPUKIT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The enumerations are passed as int, so that a call can refuse any other value. */

typedef int gpukit_status;
enum { GPUKIT_SUCCESS, GPUKIT_INVALID_ARGUMENT, GPUKIT_OUT_OF_MEMORY, GPUKIT_RUNTIME_FAILURE };

/* GPUKIT_TF32 is stored as float, and lets a GEMM round its inputs to 10 bits of mantissa. */
typedef int gpukit_type;
enum { GPUKIT_HALF, GPUKIT_BFLOAT16, GPUKIT_FLOAT, GPUKIT_TF32, GPUKIT_DOUBLE, GPUKIT_INT8, GPUKIT_INT32 };

/* These two have the numbers of CBLAS. */
typedef int gpukit_order;
enum { GPUKIT_ROW_MAJOR = 101, GPUKIT_COL_MAJOR = 102 };
typedef int gpukit_transpose;
enum { GPUKIT_NO_TRANSPOSE = 111, GPUKIT_TRANSPOSE = 112 };

/* The runtime's own handle, such as a cudaStream_t. NULL is the default stream. */
typedef void* gpukit_stream;
typedef struct gpukit_timer gpukit_timer;

/* The message of this thread's latest call that failed, or "". It is valid until the next one fails. */
const char* gpukit_last_error(void);

/* Each thread has a current device, at first 0, on which all other calls work. The name is never freed. */
gpukit_status gpukit_device_count(int* count);
gpukit_status gpukit_set_device(int device);
gpukit_status gpukit_device_name(const char** name);

gpukit_status gpukit_stream_create(gpukit_stream* stream);
gpukit_status gpukit_stream_synchronize(gpukit_stream stream);
gpukit_status gpukit_stream_destroy(gpukit_stream stream);

/* Device memory, which is not initialised. 0 bytes give NULL, and freeing NULL does nothing. */
gpukit_status gpukit_allocate(int64_t bytes, void** memory);
gpukit_status gpukit_free(void* memory);

/* From the host to the device, and back. Both copy after the stream's work, and wait. */
gpukit_status gpukit_upload(const void* from, int64_t bytes, void* to, gpukit_stream stream);
gpukit_status gpukit_download(const void* from, int64_t bytes, void* to, gpukit_stream stream);

/* The next four take device memory, enqueue their kernels and return. */

gpukit_status gpukit_zero(void* to, int64_t bytes, gpukit_stream stream);

/* to[i] = from[i]. The two types are equal, or one is float and the other half or bfloat16. */
gpukit_status gpukit_copy(gpukit_type from_type, const void* from, int64_t count, gpukit_type to_type, void* to,
                          gpukit_stream stream);

/* Writes one element: an int64_t for integers, a double for doubles, and otherwise a float. */
gpukit_status gpukit_sum(gpukit_type type, const void* in, int64_t count, void* out, gpukit_stream stream);

/* C = alpha op(A) op(B) + beta C, where op(A) is m x k and op(B) is k x n, as in cblas_sgemm. All three have `type`,
   except that with GPUKIT_INT8 the elements of C are int32_t. GPUKIT_INT32 is no type for A and B. */
gpukit_status gpukit_gemm(gpukit_type type, gpukit_order order, gpukit_transpose transpose_a,
                          gpukit_transpose transpose_b, int64_t m, int64_t n, int64_t k, double alpha, const void* a,
                          int64_t lda, const void* b, int64_t ldb, double beta, void* c, int64_t ldc,
                          gpukit_stream stream);

/* The device's time between two points in a stream. Only gpukit_timer_elapsed waits. Destroying NULL does nothing. */
gpukit_status gpukit_timer_create(gpukit_timer** timer);
gpukit_status gpukit_timer_start(gpukit_timer* timer, gpukit_stream stream);
gpukit_status gpukit_timer_stop(gpukit_timer* timer);
gpukit_status gpukit_timer_elapsed(const gpukit_timer* timer, double* milliseconds);
void gpukit_timer_destroy(gpukit_timer* timer);

#ifdef __cplusplus
}
#endif

#endif
