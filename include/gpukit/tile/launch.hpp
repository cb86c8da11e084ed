// Picks a tile kernel's backend, makes the kernel from its arguments, and launches it.
#pragma once

#include <array>
#include <gpukit/runtime/launch.hpp>
#include <gpukit/runtime/options.hpp>
#include <gpukit/runtime/reach.hpp>
#include <gpukit/tile/hopper/kernel.hpp>
#include <gpukit/tile/warp_kernel.hpp>
#include <string>

namespace gpukit {
namespace tile {
inline namespace GPUKIT_RUNTIME {

/// The most scratch that a launch needs, which is the counter of a dynamic schedule.
inline constexpr std::size_t launch_scratch_bytes = sizeof(unsigned);

/// Made from a stream, and has `scratch(span)` besides.
class launch_options : public detail::scratch_options<launch_options> {
 public:
  using scratch_options::scratch_options;
};

}  // namespace GPUKIT_RUNTIME
}  // namespace tile

namespace detail {

/// The element type of the first view.
template <class... Arguments>
struct first_input {
  static_assert(sizeof...(Arguments) != 0,
                "gpukit::tile::launch: the first view among the arguments gives the input type, but there is none");
};
template <class First, class... Rest>
struct first_input<First, Rest...> : first_input<Rest...> {};
template <class T, layout Layout, class... Rest>
struct first_input<matrix_view<T, Layout>, Rest...> {
  using type = std::remove_const_t<T>;
};

template <class Argument, class Visit>
void if_view(const Argument& /*argument*/, const Visit& /*visit*/) {}
template <class T, layout Layout, class Visit>
void if_view(const matrix_view<T, Layout>& view, const Visit& visit) {
  visit(view);
}

template <class Block, class Kernel>
static void launch_tile_kernel(const Kernel& kernel, const tile::pipeline<Block>& pipeline,
                               const tile::launch_options& options) {
  const stream_ref stream = options.stream();
  using vendor = typename Block::vendor;
  const auto shared_bytes = static_cast<std::size_t>(pipeline.shared_bytes());
  if (pipeline.work_items() == 0) return;
  if constexpr (Block::is_hopper) {
#if GPUKIT_HOPPER_HOST
    const auto entry = &hopper_tile_kernel<Block, Kernel>;
    constexpr int threads = roles_for<Block>::threads;
    static per_device<tile::hopper::cluster_capacity> cache;
    const int size = pipeline.cluster_shape().size.value();
    const int clusters =
        cache.current([&](int /*device*/) { return tile::hopper::count_clusters(entry, threads); }).at(size);
    require(clusters > 0, "tile::launch", "this device has no room for a cluster of ", size, " blocks");
    const int blocks = smaller(pipeline.work_items(), clusters * size);
    const std::size_t counter_bytes =
        pipeline.is_dynamic() && pipeline.work_items() > blocks ? tile::launch_scratch_bytes : 0;
    const scratch_lease counter("tile::launch", counter_bytes, options.scratch(), stream);
    if (counter_bytes > 0)
      check(api::set_bytes(counter.as<unsigned>(), 0, counter_bytes, stream.get()), "clearing a counter");
    detail::launch_with<vendor>({true, size, false, tile::hopper::block_shared_bytes}, entry,
                                {blocks, threads, shared_bytes, stream}, kernel, counter.as<unsigned>());
#endif
  } else {
    const launch_config config{pipeline.work_items(), Block::warps * vendor::warp_size, shared_bytes, stream};
    gpukit::launch<vendor>(warp_tile_kernel<Block, Kernel>, config.dependent(), kernel);
  }
}

/// Returns false, and launches nothing, if the backend cannot load the kernel's matrices.
template <template <class> class Kernel, class Backend, class... Arguments>
static bool try_tile_kernel(const tile::launch_options& options, const Arguments&... arguments) {
  int number = 0;
  const auto check = [&](const auto& view) {
    const std::string name = "view " + std::to_string(++number);
    detail::check_two_level_view("tile::launch", name.c_str(), view);
    if (!view.empty()) detail::check_reachable("tile::launch", name.c_str(), view.data, options.stream());
  };
  (detail::if_view(arguments, check), ...);
  // A member that has neither an argument nor a default would silently be zero.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
  const Kernel<Backend> kernel{arguments...};
#pragma GCC diagnostic pop
  if (kernel.pipeline.can_load()) detail::launch_tile_kernel(kernel, kernel.pipeline, options);
  return kernel.pipeline.can_load();
}

}  // namespace detail

namespace tile {

/// Launches `Kernel<Backend>{arguments...}`.
template <template <class> class Kernel, class Backend, class... Arguments>
static void launch_on(const launch_options& options, const Arguments&... arguments) {
  detail::require(
      !Backend::is_hopper || (GPUKIT_HOPPER_HOST && detail::current_target<typename Backend::vendor>().has_wgmma),
      "tile::launch_on", "the hopper_backend needs a Hopper GPU, and a file built for sm_90a with CUDA 12.1 or later");
  detail::require(detail::try_tile_kernel<Kernel, Backend>(options, arguments...), "tile::launch_on",
                  "TMA needs matrices that are not empty, with addresses and strides that are multiples of 16 bytes");
}

/// The same with the fastest backend that can run it. That is Hopper's only for 16-bit inputs, and if TMA can load
/// every `global`.
template <template <class> class Kernel, class Vendor = vendor::native, class... Arguments>
static void launch(const launch_options& options, const Arguments&... arguments) {
  using input = typename detail::first_input<Arguments...>::type;
  if constexpr (GPUKIT_HOPPER_HOST && Vendor::allows_ptx && detail::wgmma_transposes<input>) {
    const bool has_wgmma = detail::current_target<Vendor>().has_wgmma;
    if (has_wgmma && detail::try_tile_kernel<Kernel, hopper_backend<input>>(options, arguments...)) return;
  }
  tile::launch_on<Kernel, warp_backend<Vendor, input>>(options, arguments...);
}

}  // namespace tile
}  // namespace gpukit
