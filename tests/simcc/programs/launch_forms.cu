// The ways in which a launch or a shared variable can be written, and functions that ask on which side they run.
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdio>

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#define SHARED(name, count) __shared__ int name[count]

__managed__ int notes[32];
__managed__ int count;
extern __shared__ unsigned char of_file[];
extern __shared__ unsigned char of_file[];
struct float4;
int link;

template <class First, class Second>
struct Both {
  First first;
  Second second;
};

template <class T>
int one() {
  return 1;
}

struct Printer {
  template <class T>
  friend void operator<<(Printer&, Both<T, T>) {}
};

__device__ __noinline__ void note(int value) { notes[count++] = value; }

__host__ __device__ auto side() -> int {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 2;
#endif
}

__global__ void plain(int value = 3) { note(value); }
__global__ void overloaded(int) { note(10); }
__global__ void overloaded(float) { note(11); }
__global__ void takes(const int* pointer, Both<int, int> both) { note((pointer == nullptr) + both.second); }

template <int Add = 0, class T, class... More>
__global__ void deduced(T, const int* = nullptr, More...) {
  note(Add + sizeof(T) + sizeof...(More));
}

namespace outer::inner {
template <class T>
__global__ void __launch_bounds__(32) guarded() {
#if __CUDA_ARCH__ >= 700
  note(sizeof(T) * side());
#endif
}
}  // namespace outer::inner

template <class T>
__global__ void declarations() {
  static __shared__ __align__(16) T tile[2][3], single, *pointer;
  __shared__ Both<T, Both<char, T>> nested;
  volatile __shared__ unsigned long long wide;
  extern __shared__ __align__(8) float dynamic[];
  SHARED(by_macro, 1 << 2);
  const auto fill = [] { tile[1][2] = 5; };
  fill();
  pointer = &single;
  *pointer = nested.second.second = by_macro[3] = wide = 1;
  reinterpret_cast<int*>(&dynamic)[1] = 9;
  note(tile[1][2] + single + sizeof tile + of_file[4]);
}

__global__ void other_types(volatile half* value, const int* before_start) {
  using namespace std;
  const uint3 place = threadIdx;
  *value = half(2);
  half copy = const_cast<half&>(*value);
  note(int(max(NAN, float(++copy))) + place.x + __half_raw(copy).x + before_start[1]);
}

struct Table {
  void (*kernels[2])(int) = {plain, overloaded};
  auto operator()(int index) const { return kernels[index]; }
};

int main() {
  int next = 20;
  const Table table;
  plain<<<1, 1>>>();
  plain<<<1, 1>>>(next++);
  // clang-format off
  ::plain << <dim3(1), dim3{1, 1} >> > (4);
  if (next > 0) plain<<<next >> 4, (next > 1 ? 1 : 2)>>>(5); else plain<<<1, 1>>>(6);
  for (int i = 0; i < 1; ++i) (table.kernels[i])<<<1, 1>>>(7);
  // clang-format on
  table(1)<<<1, 1, 0, 0>>>(0);
  overloaded<<<1, one<Both<int, Both<int, int>>>()>>>(1.0F);
  takes<<<1, 1>>>(0, {1, 2});
  takes<<<1, 1>>>(notes, Both<int, int>{1, 7});
  deduced<<<1, 1>>>(1.0, NULL);
  deduced<(3 > 2)><<<1, 1>>>('a', notes, 1, 2);
  LAUNCH((outer::inner::guarded<Both<int, Both<int, int>>>));
  declarations<short><<<1, 1, 8>>>();
  int* memory;
  cudaMalloc(&memory, 8);
  cudaMemset(memory, 0, 8);
  other_types<<<1, 1>>>(reinterpret_cast<half*>(memory + 1), memory - 1);
  cudaDeviceSynchronize();
  for (int i = 0; i < count; ++i) printf("%d ", notes[i]);
  printf("\n%d %s %s\n", side(), "text<<<1, 1>>>(stays) __shared__ ;", R"(")<<<)");

  plain<<<1, 2048>>>();
  printf("%d", cudaGetLastError() != cudaSuccess);
  declarations<int><<<1, 1, 50000>>>();
  printf(" %s", cudaGetErrorName(cudaGetLastError()));
  printf(" %s\n", cudaGetErrorString(cudaGetLastError()));
}
