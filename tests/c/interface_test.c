/* The C interface, from C99. Every product and sum here is exact in each of its types. */
#include <gpukit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(int holds, const char* text, int line) {
  if (holds) return;
  printf("line %d: expected %s. The last error: %s\n", line, text, gpukit_last_error());
  exit(1);
}
#define EXPECT(holds) expect(holds, #holds, __LINE__)
#define OK(call) EXPECT((call) == GPUKIT_SUCCESS)
#define FAILS(call, status, message) EXPECT((call) == (status) && strstr(gpukit_last_error(), message) != NULL)
#define REFUSED(call, message) FAILS(call, GPUKIT_INVALID_ARGUMENT, message)

enum { side = 80, count = side * side };
static gpukit_stream stream;
static union {
  float floats[count];
  double doubles[count];
  int8_t bytes[count];
  int32_t words[count];
} host;

static void* allocate(int64_t bytes) {
  void* memory = NULL;
  OK(gpukit_allocate(bytes, &memory));
  return memory;
}

static int is_16_bit(gpukit_type type) { return type == GPUKIT_HALF || type == GPUKIT_BFLOAT16; }

/* Draws `values` from -1 to 1, and puts them on the device as `type`. */
static void* draw(gpukit_type type, int* values) {
  void* memory = allocate(sizeof host);
  for (int i = 0; i < count; ++i) {
    values[i] = rand() % 3 - 1;
    switch (type) {
      case GPUKIT_DOUBLE: host.doubles[i] = values[i]; break;
      case GPUKIT_INT8: host.bytes[i] = (int8_t)values[i]; break;
      case GPUKIT_INT32: host.words[i] = values[i]; break;
      default: host.floats[i] = (float)values[i];
    }
  }
  OK(gpukit_upload(&host, sizeof host, memory, stream));
  if (!is_16_bit(type)) return memory;
  void* narrow = allocate(2 * count);
  OK(gpukit_copy(GPUKIT_FLOAT, memory, count, type, narrow, stream));
  OK(gpukit_stream_synchronize(stream));
  OK(gpukit_free(memory));
  return narrow;
}

static void expect_elements(gpukit_type type, const void* memory, const int* values) {
  void* wide = allocate(sizeof host);
  OK(gpukit_copy(type, memory, count, is_16_bit(type) ? GPUKIT_FLOAT : type, wide, stream));
  OK(gpukit_download(wide, sizeof host, &host, stream));
  OK(gpukit_free(wide));
  for (int i = 0; i < count; ++i) {
    switch (type) {
      case GPUKIT_DOUBLE: EXPECT(host.doubles[i] == values[i]); break;
      case GPUKIT_INT8: EXPECT(host.bytes[i] == values[i]); break;
      case GPUKIT_INT32: EXPECT(host.words[i] == values[i]); break;
      default: EXPECT(host.floats[i] == values[i]);
    }
  }
}

/* Where BLAS has element (row, column) of op(X). */
static int place(gpukit_order order, gpukit_transpose transpose, int row, int column, int leading_dimension) {
  const int i = transpose == GPUKIT_TRANSPOSE ? column : row, j = transpose == GPUKIT_TRANSPOSE ? row : column;
  return order == GPUKIT_ROW_MAJOR ? i * leading_dimension + j : i + j * leading_dimension;
}

static void test_gemm(gpukit_type type, gpukit_order order, gpukit_transpose of_a, gpukit_transpose of_b) {
  enum { m = 33, n = 24, k = 40, lda = 48, ldb = 64, ldc = 80 };
  static int a[count], b[count], c[count];
  const gpukit_type c_type = type == GPUKIT_INT8 ? GPUKIT_INT32 : type;
  void *device_a = draw(type, a), *device_b = draw(type, b), *device_c = draw(c_type, c);
  OK(gpukit_gemm(type, order, of_a, of_b, m, n, k, 2, device_a, lda, device_b, ldb, -3, device_c, ldc, stream));
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) {
      int* element = &c[place(order, GPUKIT_NO_TRANSPOSE, i, j, ldc)];
      *element *= -3;
      for (int l = 0; l < k; ++l) *element += 2 * a[place(order, of_a, i, l, lda)] * b[place(order, of_b, l, j, ldb)];
    }
  }
  expect_elements(c_type, device_c, c);
  OK(gpukit_free(device_a));
  OK(gpukit_free(device_b));
  OK(gpukit_free(device_c));
}

static void test_arrays(gpukit_type type) {
  static int values[count];
  static const int zeros[count];
  void *memory = draw(type, values), *out = allocate(8);
  expect_elements(type, memory, values);

  int expected = 0;
  for (int i = 0; i < count; ++i) expected += values[i];
  union {
    int64_t integer;
    double wide;
    float real;
  } sum;
  OK(gpukit_sum(type, memory, count, out, stream));
  OK(gpukit_download(out, 8, &sum, stream));
  EXPECT(type >= GPUKIT_INT8 ? sum.integer == expected : (type == GPUKIT_DOUBLE ? sum.wide : sum.real) == expected);

  OK(gpukit_zero(memory, is_16_bit(type) ? 2 * count : sizeof host, stream));
  expect_elements(type, memory, zeros);
  OK(gpukit_free(memory));
  OK(gpukit_free(out));
}

static void test_timer(void) {
  gpukit_timer* timer = NULL;
  double milliseconds = -1;
  void* memory = allocate(1 << 16);
  OK(gpukit_timer_create(&timer));
  REFUSED(gpukit_timer_elapsed(timer, &milliseconds), "the timer was not started");
  OK(gpukit_timer_start(timer, stream));
  OK(gpukit_zero(memory, 1 << 16, stream));
  OK(gpukit_timer_stop(timer));
  OK(gpukit_timer_elapsed(timer, &milliseconds));
  EXPECT(milliseconds > 0);
  REFUSED(gpukit_timer_elapsed(timer, NULL), "milliseconds is null");
  REFUSED(gpukit_timer_stop(NULL), "timer is null");
  gpukit_timer_destroy(timer);
  OK(gpukit_free(memory));
}

static void test_mistakes(void) {
  const gpukit_order rows = GPUKIT_ROW_MAJOR, columns = GPUKIT_COL_MAJOR;
  const gpukit_transpose no = GPUKIT_NO_TRANSPOSE;
  void *a = allocate(256), *c = allocate(256), *none = a;
  REFUSED(gpukit_gemm(99, rows, no, no, 4, 4, 4, 1, a, 4, a, 4, 0, c, 4, NULL), "type is 99");
  REFUSED(gpukit_gemm(GPUKIT_INT32, rows, no, no, 4, 4, 4, 1, a, 4, a, 4, 0, c, 4, NULL), "takes GPUKIT_INT8");
  REFUSED(gpukit_gemm(GPUKIT_FLOAT, no, no, no, 4, 4, 4, 1, a, 4, a, 4, 0, c, 4, NULL), "order is 111");
  REFUSED(gpukit_gemm(GPUKIT_FLOAT, rows, no, 'T', 4, 4, 4, 1, a, 4, a, 4, 0, c, 4, NULL), "transpose_b is 84");
  REFUSED(gpukit_gemm(GPUKIT_FLOAT, columns, no, no, 4, 4, 4, 1, a, 3, a, 4, 0, c, 4, NULL), "A has a leading");
  REFUSED(gpukit_gemm(GPUKIT_FLOAT, rows, no, no, -4, 4, 4, 1, a, 4, a, 4, 0, c, 4, NULL), "negative");
  REFUSED(gpukit_gemm(GPUKIT_FLOAT, rows, no, no, 4, 4, 4, 1, a, 4, &host, 4, 0, c, 4, NULL), "B is not memory");
  REFUSED(gpukit_gemm(GPUKIT_FLOAT, rows, no, no, 4, 4, 4, 1, a, 4, a, 4, 0, a, 4, NULL), "overlaps");
  REFUSED(gpukit_gemm(GPUKIT_INT8, rows, no, no, 4, 4, 4, 0.5, a, 4, a, 4, 0, c, 4, NULL), "alpha is 0.5");
  REFUSED(gpukit_copy(GPUKIT_INT8, a, 4, GPUKIT_FLOAT, c, NULL), "only float converts");
  REFUSED(gpukit_sum(GPUKIT_FLOAT, a, 4, NULL, NULL), "null");
  REFUSED(gpukit_upload(a, 4, &host, NULL), "to is not memory that the device can address");
  REFUSED(gpukit_download(a, 4, NULL, NULL), "to is null");
  REFUSED(gpukit_set_device(-1), "device is -1");
  REFUSED(gpukit_device_count(NULL), "count is null");
  REFUSED(gpukit_allocate(-1, &none), "negative");
  FAILS(gpukit_allocate((int64_t)1 << 50, &none), GPUKIT_OUT_OF_MEMORY, "allocating 1125899906842624 bytes");
  EXPECT(none == NULL && allocate(0) == NULL);
  OK(gpukit_free(NULL));
  OK(gpukit_free(a));
  OK(gpukit_free(c));
}

int main(void) {
  int devices = 0;
  const char* name = NULL;
  EXPECT(strcmp(gpukit_last_error(), "") == 0);
  OK(gpukit_device_count(&devices));
  OK(gpukit_set_device(devices - 1));
  OK(gpukit_device_name(&name));
  OK(gpukit_stream_create(&stream));

  test_mistakes(); /* first, to show that none leaves a trace */
  test_timer();
  for (gpukit_type type = GPUKIT_HALF; type <= GPUKIT_INT32; ++type) {
    if (type == GPUKIT_DOUBLE && gpukit_sum(type, NULL, -1, NULL, NULL) && strstr(gpukit_last_error(), "no fp64")) {
      puts("Skipped: double, since this vendor has no fp64");
      continue;
    }
    test_arrays(type);
    for (int bits = 0; bits < 8 && type != GPUKIT_INT32; ++bits) {
      test_gemm(type, GPUKIT_ROW_MAJOR + bits / 4, GPUKIT_NO_TRANSPOSE + bits / 2 % 2, GPUKIT_NO_TRANSPOSE + bits % 2);
    }
  }
  OK(gpukit_stream_destroy(stream));
  printf("Passed on %s\n", name);
  return 0;
}
