// Kernels with one mistake each; the argument chooses one. A comment that starts with `at` names the mistakes whose
// reports must have its line.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cassert>
#include <gpukit/runtime.hpp>
#include <string>

__device__ int counter;
__device__ int table[8];

__device__ void put(int* to, int value) { *to = value; }  // at later_thread_writes earlier_thread_writes

__global__ void neighbours(int* data, int step) {
  __shared__ int values[64];
  values[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 40) put(&values[40], 1);
  if (threadIdx.x == 40 + step) data[0] = values[40];  // at later_thread_writes earlier_thread_writes
}

__global__ void first_of_many_readers(int* data) {
  __shared__ int value;
  if (threadIdx.x == 0) value = 1;
  __syncthreads();
  const int seen = threadIdx.x == 3 || threadIdx.x >= 32 ? value : 0;  // at hidden_reader
  __syncwarp();
  if (threadIdx.x == 63) value = seen + 1;  // at hidden_reader
}

__global__ void lanes_in_step(int* data) {
  __shared__ volatile int values[64];
  values[threadIdx.x] = 1;
  __syncthreads();
  values[threadIdx.x] += values[threadIdx.x ^ 1];  // at volatile_warp
}

__global__ void shuffle_as_barrier(int* data) {
  __shared__ int values[64];
  values[threadIdx.x] = 1;  // at shuffle_is_no_barrier
  const int other = __shfl_xor_sync(0xffffffff, threadIdx.x, 1);
  data[threadIdx.x] = values[other];  // at shuffle_is_no_barrier
}

__global__ void increment(int* data) { *(data != nullptr ? data : &counter) += 1; }  // at global_race variable_race
__global__ void by_block(int* data) { data[threadIdx.x] = blockIdx.x; }              // at between_blocks

__global__ void hand_over(int* data, bool fences_block) {
  if (blockIdx.x == 0) {
    data[1] = 5;  // at no_fence block_fence
    if (fences_block) __threadfence_block();
    atomicExch(data, 1);
  } else if (atomicAdd(data, 0) == 1) {
    data[2] = data[1];  // at no_fence block_fence
  }
}

__global__ void count_and_read(int* data) {
  atomicAdd(data, 1);                     // at read_beside_atomics
  if (threadIdx.x == 0) data[1] = *data;  // at read_beside_atomics
}

__global__ void overlapping_widths(int* data) {
  if (threadIdx.x == 0) *reinterpret_cast<int4*>(data) = {1, 2, 3, 4};  // at other_width
  if (threadIdx.x == 1) reinterpret_cast<char*>(data)[13] = 9;          // at other_width
}

__global__ void store_at(int* data, int index) { data[index] = 1; }  // at past_the_end before_the_start freed null

__global__ void shared_at(int index) {
  __shared__ int values[1024], others[4];
  int* const pointer = values;
  others[0] = pointer[index] = 1;  // at past_shared
}

__global__ void dynamic_at(int index) {
  extern __shared__ int dynamic[];
  dynamic[index] = 1;  // at past_dynamic
}

__global__ void local_at(int* data, int index) {
  const int values[4] = {1, 2, 3, data[0]};
  data[0] = values[index];  // at past_local
}

__global__ void table_at(int index) { table[index] = 1; }  // at past_variable

__global__ void difference(int* data) { data[1] = data[threadIdx.x - 1]; }  // at unsigned_index

struct row {
  int length;
  int* values;
};
__global__ void clear(row given) { given.values[threadIdx.x] = 0; }      // at host_pointer_in_struct
__global__ void clear_first(int** table) { table[0][threadIdx.x] = 0; }  // at host_pointer_in_table

__global__ void allocate(int** table) { *table = new int[4]; }

__global__ void append(int* data) {
  const int place = data[0];  // at read_before_add
  atomicAdd(data, 1);         // at read_before_add
  data[1 + threadIdx.x] = place;
}

__global__ void wait_plainly(int* data) {
  if (threadIdx.x == 32) *data = 1;         // at plain_flag
  while (threadIdx.x == 0 && *data == 0) {  // at plain_flag
  }
}

__global__ void copy_without_wait(int* data) {
  __shared__ int staged[32];
  __pipeline_memcpy_async(&staged[threadIdx.x], &data[threadIdx.x], sizeof(int));
  data[threadIdx.x] = staged[threadIdx.x];  // at no_wait_for_copy
}

__global__ void shuffle_from_ended_lane(int* data) {
  if (threadIdx.x < 20) data[threadIdx.x] = __shfl_down_sync(0xffffffff, 1, 16);  // at ended_lane
}

__global__ void lanes_before(unsigned* data) {
  data[threadIdx.x] = (1U << threadIdx.x % warpSize) - 1;  // at shift_on_64_lanes
}

__global__ void load_vector(int* data) { data[0] = int4(*reinterpret_cast<int4*>(data + 2)).x; }  // at misaligned
__global__ void load(int* data) { data[0] = data[2]; }  // at unwritten_global unwritten_managed unwritten_copy

__global__ void count_in_shared(int* data) {
  __shared__ int count;
  if (blockIdx.x == 0) count = 0;
  atomicAdd(&count, 1);  // at unwritten_atomic
}

__global__ void load_fragment() {
  using namespace nvcuda::wmma;
  __shared__ half tile[256];
  for (int i = threadIdx.x; i < 255; i += 32) tile[i] = 1;
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  load_matrix_sync(a, tile, 16);  // at unwritten_wmma
}

__global__ void skip_barrier() {
  if (threadIdx.x < 40) cooperative_groups::this_thread_block().sync();  // at divergent_barrier
}

__global__ void shuffle(int* data, unsigned mask) {
  data[threadIdx.x] = __shfl_sync(mask, 1, 0);  // at wrong_mask half_of_64_lanes
}

__global__ void absent_lane() {
  if (threadIdx.x > 0) __syncwarp();  // at absent_lane
  __syncthreads();
}

__global__ void narrow_ballot(int* data) {
  const unsigned agreeing = __ballot_sync(__activemask(), 1);  // at ballot_of_64_lanes
  data[threadIdx.x] = __popc(agreeing);
}

__global__ void check(int* data) { assert(threadIdx.x != 5); }  // at assertion

__global__ void wait_for_last_block(int* data) {
  if (blockIdx.x == 1) atomicExch(data, 1);
  while (*static_cast<volatile int*>(data) == 0) {  // at grid_barrier
  }
}

int main(int /*count*/, char** arguments) {
  const std::string name = arguments[1];
  int *data, *unwritten, *managed;
  cudaMalloc(&data, 256);
  cudaMalloc(&unwritten, 256);
  cudaMallocManaged(&managed, 256);
  cudaMemset(data, 0, 256);
  cudaMemset(unwritten, 0, 10);
  managed[0] = 1;

  if (name == "later_thread_writes") neighbours<<<1, 64>>>(data, -20);
  if (name == "earlier_thread_writes") neighbours<<<1, 64>>>(data, 20);
  if (name == "hidden_reader") first_of_many_readers<<<1, 64>>>(data);
  if (name == "volatile_warp") lanes_in_step<<<1, 64>>>(data);
  if (name == "shuffle_is_no_barrier") shuffle_as_barrier<<<1, 32>>>(data);
  if (name == "global_race") increment<<<1, 2>>>(data);
  if (name == "variable_race") increment<<<2, 1>>>(nullptr);
  if (name == "between_blocks") gpukit::launch(by_block, {2, 32}, data);
  if (name == "no_fence" || name == "block_fence") hand_over<<<2, 1>>>(data, name == "block_fence");
  if (name == "read_beside_atomics") count_and_read<<<1, 64>>>(data);
  if (name == "read_before_add") append<<<1, 2>>>(data);
  if (name == "plain_flag") wait_plainly<<<1, 64>>>(data);
  if (name == "other_width") overlapping_widths<<<1, 2>>>(data);

  if (name == "past_the_end") store_at<<<1, 1>>>(data, 64);
  if (name == "before_the_start") store_at<<<1, 1>>>(data, -1);
  if (name == "freed") cudaFree(data), store_at<<<1, 1>>>(data, 0);
  if (name == "null") store_at<<<1, 1>>>(nullptr, 3);
  if (name == "past_shared") shared_at<<<1, 1>>>(1024);
  if (name == "past_dynamic") dynamic_at<<<1, 1, 16>>>(4);
  if (name == "past_local") local_at<<<1, 1>>>(data, 4);
  if (name == "past_variable") table_at<<<1, 1>>>(8);
  if (name == "unsigned_index") difference<<<1, 1>>>(data);
  if (name == "host_pointer_in_struct") clear<<<1, 4>>>(row{4, new int[4]});
  if (name == "host_pointer_in_table") clear_first<<<1, 4>>>(new (managed) int*(new int[4]));
  if (name == "kernels_pointer_in_table") {  // no mistake
    allocate<<<1, 1>>>(reinterpret_cast<int**>(data));
    clear_first<<<1, 4>>>(reinterpret_cast<int**>(data));
  }
  if (name == "host_memcpy") memcpy(managed, data, 16);  // at host_memcpy
  if (name == "misaligned") load_vector<<<1, 1>>>(data);
  if (name == "host_pointer") store_at<<<1, 1>>>(new int, 0);                      // at host_pointer
  if (name == "host_access") data[0] = 1;                                          // at host_access
  if (name == "long_copy") cudaMemcpy(data, managed + 1, 256, cudaMemcpyDefault);  // at long_copy

  if (name == "unwritten_global") load<<<1, 1>>>(unwritten);
  if (name == "unwritten_managed") load<<<1, 1>>>(managed);
  if (name == "unwritten_atomic") count_in_shared<<<2, 1>>>(data);
  if (name == "unwritten_wmma") load_fragment<<<1, 32>>>();

  if (name == "unwritten_copy") cudaMemcpy(data, unwritten + 8, 64, cudaMemcpyDeviceToDevice), load<<<1, 1>>>(data);
  if (name == "no_wait_for_copy") copy_without_wait<<<1, 32>>>(data);

  if (name == "ended_lane") shuffle_from_ended_lane<<<1, 32>>>(data);
  if (name == "shift_on_64_lanes") lanes_before<<<1, 64>>>(reinterpret_cast<unsigned*>(data));
  if (name == "divergent_barrier") skip_barrier<<<1, 64>>>();
  if (name == "wrong_mask") shuffle<<<1, 32>>>(data, 0xffff);
  if (name == "absent_lane") absent_lane<<<1, 32>>>();
  if (name == "half_of_64_lanes") shuffle<<<1, 64>>>(data, 0xffffffff);
  if (name == "ballot_of_64_lanes") narrow_ballot<<<1, 64>>>(data);
  if (name == "assertion") check<<<1, 32>>>(data);
  if (name == "grid_barrier") wait_for_last_block<<<2, 1>>>(data);
}
