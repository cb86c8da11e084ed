/* Tabulates maths and bit intrinsics, guards them with device asserts and prints samples from one GPU thread. */
#include <assert.h>
#include <math.h>
#include <stdio.h>

#define N 512

struct Row {
  float sine, cosine, logarithm, power, gelu, clamped;
  int rounded, leading_zeros;
  unsigned reversed, high, swapped;
};

__device__ Row table[N];

__host__ __device__ float input(int i) { return (i + 1) / 256.0f; }
__host__ __device__ unsigned word(int i) { return (0x9e3779b9u * (i + 1) >> i % 24) | 1u; }

__global__ void tabulate(void) {
  int i = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * (threadIdx.z + blockDim.z * blockIdx.x));
  assert(i < N);
  float x = input(i);
  unsigned w = word(i);
  Row* r = &table[i];
  __sincosf(x, &r->sine, &r->cosine);
  r->logarithm = __logf(x);
  r->power = __powf(x, 1.5f);
  r->gelu = 0.5f * x * (1.0f + erff(x * (float)M_SQRT1_2));
  r->clamped = __saturatef(__fsub_rn(x, 0.5f));
  r->rounded = __float2int_rn(x * 128.0f);
  r->leading_zeros = __clz(w);
  r->reversed = __brev(w);
  r->high = __umulhi(w, 1000003u);
  r->swapped = __byte_perm(w, 0, 0x0123);
  assert(__uint_as_float(__float_as_uint(x) ^ 0x80000000u) == -x && "flipping the sign bit negates");
}

__global__ void report(int stride) {
  for (int i = 99; i < N; i += stride) {
    const Row& r = table[i];
    printf("%s %3d: sin %.2f cos %+.2f log %+.2f gelu %.2f", "row", i, r.sine, r.cosine, r.logarithm, r.gelu);
    printf(" round %d clz %d brev %08x mulhi %u\n", r.rounded, r.leading_zeros, r.reversed, r.high);
  }
}

static int close_to(float got, double want) { return fabs(got - want) < 1e-4; }

int main(void) {
  static Row rows[N];
  tabulate<<<N / 64, dim3(8, 4, 2)>>>();
  report<<<1, 1>>>(130);
  if (cudaDeviceSynchronize() != cudaSuccess || cudaMemcpyFromSymbol(rows, table, sizeof rows) != cudaSuccess) {
    fprintf(stderr, "failed: %s\n", cudaGetErrorString(cudaGetLastError()));
    return 2;
  }

  int bad = 0;
  for (int i = 0; i < N; i++) {
    const Row* r = rows + i;
    double x = input(i);
    unsigned w = word(i), reversed = 0, swapped = 0;
    int zeros = 32;
    for (int b = 0; b < 32; b++) reversed |= (w >> b & 1) << (31 - b);
    for (int b = 0; b < 32; b += 8) swapped |= (w >> b & 255) << (24 - b);
    for (unsigned v = w; v; v >>= 1) zeros--;
    bad += !close_to(r->sine, sin(x)) || !close_to(r->cosine, cos(x)) || !close_to(r->logarithm, log(x));
    bad += !close_to(r->power, pow(x, 1.5)) || !close_to(r->gelu, 0.5 * x * (1 + erf(x * M_SQRT1_2)));
    bad += r->clamped != fmin(fmax(x - 0.5, 0.0), 1.0) || r->rounded != lrint(x * 128);
    bad += r->leading_zeros != zeros || r->reversed != reversed || r->swapped != swapped;
    bad += r->high != (w * 1000003ull) >> 32;
  }
  printf("%d rows checked, %d mismatches\n", N, bad);
  return bad != 0;
}
