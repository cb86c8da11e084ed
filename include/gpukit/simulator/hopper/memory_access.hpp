// Loads and stores by a shared address, in the thread's own block or another of its cluster.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <gpukit/simulator/hopper/mbarrier.hpp>
#include <gpukit/simulator/hopper/shared_window.hpp>
#include <gpukit/simulator/vectors.hpp>
#include <gpukit/simulator/warp.hpp>

namespace gpukit::detail::simulator {

inline void* own_shared_bytes(shared_address address, std::size_t bytes, unsigned alignment, source_location where) {
  auto& window = hopper_unit<shared_window>(where);
  window.check_own("the access", address, bytes, alignment, where);
  return window.find(address, bytes).generic;
}

/// stmatrix.x4: lanes 8i to 8i+7 name the rows of matrix i. Register i of four lanes in a row holds one of those rows.
struct matrix_store {
  unsigned char* row;
  const std::uint32_t* registers;
  source_location where;

  static void combine(lanes<matrix_store> warp) {
    for (int lane = 0; lane < 32; ++lane) {
      if (!warp.has(lane))
        running_block->fail(warp[running_block->lane()].where, ": stmatrix needs every lane of the warp");
    }
    for (int matrix = 0; matrix < 4; ++matrix) {
      for (int lane = 0; lane < 32; ++lane) {
        std::memcpy(warp[matrix * 8 + lane / 4].row + lane % 4 * 4, &warp[lane].registers[matrix], 4);
      }
    }
    observe<&observer::synchronize_lanes>(lane_mask{0xffffffff}, warp_ordering::reads_and_writes);
  }
};

namespace hopper_instructions {

inline shared_address address_of(const void* shared, source_location where = source_location::current()) {
  return hopper_unit<shared_window>(where).address_of(shared, where);
}

template <class T>
T& shared_at(shared_address address, source_location where = source_location::current()) {
  return *static_cast<T*>(own_shared_bytes(address, sizeof(T), alignof(T), where));
}

inline shared_address mapa(int rank, shared_address local, source_location where = source_location::current()) {
  if (rank < 0 || rank >= running_cluster->size()) {
    running_block->fail(where, ": a cluster of ", running_cluster->size(), " has no rank ", rank);
  }
  return in_rank(rank, local);
}

inline cuda_words::uint4 ld_shared_v4(shared_address from, source_location where = source_location::current()) {
  return shared_at<cuda_words::uint4>(from, where);
}

inline void ld_shared_v2(shared_address from, std::uint32_t* words,
                         source_location where = source_location::current()) {
  std::memcpy(words, own_shared_bytes(from, 8, 8, where), 8);
}

inline void st_shared_v2(shared_address to, const std::uint32_t* words,
                         source_location where = source_location::current()) {
  std::memcpy(own_shared_bytes(to, 8, 8, where), words, 8);
}

template <class T>
void st_shared_v4(shared_address to, const T* values, source_location where = source_location::current()) {
  std::memcpy(own_shared_bytes(to, 16, 16, where), values, 16);
}

template <class T>
void st_async(shared_address to, const T* values, shared_address barrier,
              source_location where = source_location::current()) {
  auto& window = hopper_unit<shared_window>(where);
  std::array<unsigned char, 16> bytes{};
  window.check("the target of st.async", to, bytes.size(), bytes.size(), where);
  if (rank_of(to) != rank_of(barrier))
    running_block->fail(where, ": st.async and its mbarrier are in different blocks");
  std::memcpy(bytes.data(), values, bytes.size());
  poison(window.find(to, bytes.size()).generic, bytes.size());
  const auto land = [&window, to, bytes] { land_chunk(window.find(to, bytes.size()).generic, bytes.data()); };
  hopper_unit<mbarrier_unit>(where).start_copy(barrier, bytes.size(), land, where);
}

inline void stmatrix(shared_address row, const std::uint32_t* pairs,
                     source_location where = source_location::current()) {
  matrix_store mine{static_cast<unsigned char*>(own_shared_bytes(row, 16, 16, where)), pairs, where};
  converge(mine, all_lanes, warp_ordering::reads_and_writes);
}

inline void st_global_v4_if(bool wanted, void* to, cuda_words::uint4 words, hopper::cache_policy /*policy*/,
                            source_location where = source_location::current()) {
  if (!wanted) return;
  running_cluster->require_prior_grid_ended(where, ": a store");
  *static_cast<cuda_words::uint4*>(to) = words;
}

}  // namespace hopper_instructions
}  // namespace gpukit::detail::simulator
