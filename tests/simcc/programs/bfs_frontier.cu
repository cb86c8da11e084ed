// Breadth-first search over a CSR graph, claiming vertices with atomicCAS and queueing them with atomicAdd.
#include <cstdio>
#include <queue>
#include <vector>
using namespace std;

#define UNVISITED -1

typedef struct {
  int* rowPtr;
  int* colIdx;
} CsrGraph;

__global__ void expand(CsrGraph g, int* level, const int* frontier, int size, int* next, int* nextSize, int depth) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= size) return;
  int u = frontier[t];
  for (int e = g.rowPtr[u]; e < g.rowPtr[u + 1]; e++) {
    int v = g.colIdx[e];
    if (atomicCAS(&level[v], UNVISITED, depth) == UNVISITED) next[atomicAdd(nextSize, 1)] = v;
  }
}

int* toDevice(const vector<int>& v) {
  int* p;
  cudaMalloc((void**)&p, v.size() * sizeof(int));
  cudaMemcpy(p, v.data(), v.size() * sizeof(int), cudaMemcpyHostToDevice);
  return p;
}

int main() {
  const int V = 6000, source = 3;
  vector<int> rowPtr{0}, colIdx;
  unsigned long long rng = 1;
  for (int u = 0; u < V; u++) {
    for (int k = 0; k <= u % 6; k++) colIdx.push_back((rng = rng * 48271 % 2147483647) % V);
    rowPtr.push_back(colIdx.size());
  }
  vector<int> level(V, UNVISITED);
  level[source] = 0;
  vector<int> expected = level;

  CsrGraph graph = {toDevice(rowPtr), toDevice(colIdx)};
  int *d_level = toDevice(level), *d_frontier, *d_next, *d_size;
  cudaMalloc((void**)&d_frontier, V * sizeof(int));
  cudaMalloc((void**)&d_next, V * sizeof(int));
  cudaMalloc((void**)&d_size, sizeof(int));
  cudaMemcpy(d_frontier, &source, sizeof(int), cudaMemcpyHostToDevice);

  printf("frontier sizes:");
  for (int size = 1, depth = 1; size > 0; depth++) {
    printf(" %d", size);
    cudaMemset(d_size, 0, sizeof(int));
    void* args[] = {&graph, &d_level, &d_frontier, &size, &d_next, &d_size, &depth};
    if (cudaLaunchKernel((void*)expand, dim3((size + 127) / 128), dim3(128), args, 0, 0) != cudaSuccess) return 2;
    if (cudaMemcpy(&size, d_size, sizeof(int), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
    swap(d_frontier, d_next);
  }
  cudaMemcpy(level.data(), d_level, V * sizeof(int), cudaMemcpyDeviceToHost);
  for (int* p : {graph.rowPtr, graph.colIdx, d_level, d_frontier, d_next, d_size}) cudaFree(p);

  queue<int> q;
  int reached = 0;
  for (q.push(source); !q.empty(); q.pop(), reached++) {
    int u = q.front();
    for (int e = rowPtr[u]; e < rowPtr[u + 1]; e++) {
      if (expected[colIdx[e]] != UNVISITED) continue;
      expected[colIdx[e]] = expected[u] + 1;
      q.push(colIdx[e]);
    }
  }
  printf("\nreached %d of %d vertices: %s\n", reached, V, level == expected ? "levels match" : "levels differ");
  return level != expected;
}
