// A use of every name in docs/api.md, in the reference's order. test_names.py compiles this, and nothing runs it.
// A name counts as used only behind `::`, `.` or `->`. Keep out templates and #if, whose code might not be compiled.
#define GPUKIT_EVERY_KERNEL
#define GPUKIT_SMALL_TILES
#define GPUKIT_MATRIX_CORES

#include <cstdint>
#include <gpukit/block/copy.hpp>
#include <gpukit/block/gemm_tile.hpp>
#include <gpukit/block/reduce.hpp>
#include <gpukit/copy.hpp>
#include <gpukit/format.hpp>
#include <gpukit/gemm.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/matrix.hpp>
#include <gpukit/measure.hpp>
#include <gpukit/reduce.hpp>
#include <gpukit/runtime.hpp>
#include <gpukit/tile.hpp>
#include <gpukit/timer.hpp>
#include <gpukit/tune.hpp>
#include <gpukit/vendor.hpp>
#include <gpukit/version.hpp>
#include <gpukit/warp/reduce.hpp>
#include <ostream>
#include <type_traits>
#include <vector>

namespace block = gpukit::block;
namespace op = gpukit::op;
namespace vendor = gpukit::vendor;
namespace warp = gpukit::warp;

using matrix = gpukit::matrix_view<float, gpukit::layout::row_major>;
using column_matrix = gpukit::matrix_view<float, gpukit::layout::col_major>;

template <class... Values>
void use(const Values&... values);

void scratch(gpukit::device_buffer<char>& buffer) {
  const gpukit::scratch_span span = buffer;
  use(span.data, span.bytes, gpukit::scratch_span{nullptr, 0});
  gpukit::release_scratch();
}

void vendor_traits() {
  use(vendor::nvidia{}, vendor::iluvatar{}, vendor::metax{}, vendor::amd_cdna{}, vendor::amd_rdna{});
  using traits = vendor::defaults;
  use(traits::name, traits::macro, traits::monitor, traits::warp_size, traits::max_block_size,
      traits::shared_bytes_per_block, traits::vector_bytes, traits::has_fp64, traits::has_shuffles, traits::allows_ptx,
      traits::has_wmma, traits::matrix_cores);
  using kind = vendor::matrix_core_kind;
  use(kind::none, kind::iluvatar, kind::metax, kind::amd);
}

__global__ void kernel(int value) { *gpukit::dynamic_shared<int>() = value; }

void runtime(const gpukit::error& failure) {
  use(failure.status(), gpukit::half(1.0F), gpukit::bfloat16(1.0F), gpukit::device_count());
  gpukit::set_current_device(gpukit::current_device());
  gpukit::synchronize_device();
  gpukit::enable_peer_access(1);
  const gpukit::device_properties& device = gpukit::current_device_properties();
  use(device.name, device.compute_capability, device.multiprocessors, device.warp_size, device.max_block_size,
      device.shared_bytes_per_block, device.l2_bytes, device.memory_bytes, device.last_cache_bytes);
  gpukit::check_traits(device);
  const gpukit::launch_config config{gpukit::launch_extent{1, 2, 3}, dim3(32)};
  use(config.grid, config.block, config.shared_bytes, config.stream);
  gpukit::launch(kernel, config, 1);
}

void streams_and_buffers(gpukit::stream& stream, gpukit::event& event) {
  const gpukit::stream_ref named(stream.get());
  use(named.get(), named.is_capturing(), stream.is_capturing(), event.is_complete(), event.get());
  event.record(stream);
  stream.wait(event);
  named.wait(event);
  stream.synchronize();
  named.synchronize();
  event.synchronize();

  gpukit::device_buffer<int> buffer(std::vector<int>(4));
  buffer.assign(buffer.to_vector(stream), stream);
  gpukit::mapped_buffer<int> mapped(4);
  use(buffer.data(), buffer.size(), buffer.size_bytes());
  use(mapped.data(), mapped.size(), mapped.size_bytes(), mapped.device_data());
}

void matrix_views(matrix::value_type* values) {
  const matrix view = gpukit::batched(gpukit::row_major(values, 2, 3, 4), 5, 8);
  use(gpukit::col_major(values, 2, 3, 4), gpukit::transposed(view), gpukit::submatrix(view, 0, 0, 1, 1));
  use(view.data, view.rows, view.columns, view.leading_dimension, view.batch_count, view.batch_stride);
  use(matrix::is_row_major, view.lines(), view.line_length(), view.empty(), view(0, 0, 1), view.offset(0, 0, 1),
      view.as_const());
}

void scaled_views(gpukit::matrix_view<gpukit::float8_e4m3, gpukit::layout::row_major> values, matrix scales) {
  const gpukit::scale_block block{1, 128};
  const gpukit::scaled_view<decltype(values), matrix, true> view = gpukit::scaled(values, scales, block);
  use(view.values, view.scales, view.block, view.as_const(), gpukit::transposed(view), block.rows, block.columns);
  use(gpukit::scaled(values, scales), gpukit::float8_e5m2(1.0F), gpukit::float8_e4m3::greatest);
  gpukit::quantize(scales, view);
  gpukit::copy(view, scales);
}

void routed_views(matrix values, const std::int32_t* numbers) {
  const gpukit::gathered_view<matrix> rows = gpukit::gathered(values, numbers, 1);
  const gpukit::grouped_view<matrix> groups = gpukit::grouped(values, numbers, 1);
  use(rows.source, rows.indices, rows.count, groups.whole, groups.ends, groups.groups);
}

void gemm(matrix a, matrix c, const float* bias, gpukit::position at, gpukit::stream_ref stream) {
  const gpukit::gemm_plan plan = gpukit::plan_gemm(a, a, c);
  const auto options =
      gpukit::gemm_options().stream(stream).plan(plan).scratch({}).allow_tf32().fast_accumulation().max_multiprocessors(
          2);
  gpukit::gemm(a, a, c, options);
  gpukit::gemm(1.0F, a, a, 0.0F, c, options);
  gpukit::gemm(1.0F, a, a, 1.0F, a, c, options);
  use(gpukit::gemm_plans(a, a, c, options), gpukit::tune_gemm(a, a, c, options), options.stream());
  const gpukit::gated_view<decltype(a.as_const()), op::swiglu> pair =
      gpukit::batched(gpukit::gated(a, a, op::swiglu{}), 1, 0);
  use(pair.gate, pair.up, pair.function, op::silu{}, op::gelu_erf{});

  const gpukit::basic_gemm_options<op::relu> with_epilogue = options.epilogue(op::relu{});
  use(with_epilogue, op::chain(op::unchanged{}, op::bias(bias), op::gelu{}), at.row, at.column, at.batch);

  using kind = gpukit::gemm_kernel;
  use(gpukit::gemm_kernel::hopper, kind::fma, kind::wmma, kind::mma_sync, kind::matrix_core, kind::skinny);
  use(plan.kernel, plan.tile_m, plan.tile_n, plan.cluster_m, plan.cluster_n, plan.cluster_split, plan.scratch_split,
      plan.ping_pong, plan.repacks_a, plan.repacks_b, plan.scratch_bytes, plan.estimated_microseconds,
      plan.lacks_sm_90a);
  use(plan.tail == gpukit::gemm_tail{}, static_cast<bool>(plan.tail));
  use(plan == gpukit::gemm_plan{}, plan != gpukit::gemm_plan{});
}

void reductions(const float* in, matrix view, float* out, std::int64_t* index, gpukit::stream_ref stream) {
  const auto options = gpukit::reduce_options().stream(stream).scratch({out, gpukit::reduce_scratch_bytes});
  const auto halve = [](float value) { return value / 2; };
  gpukit::sum(in, 8, out, options);
  gpukit::minimum(in, 8, out);
  gpukit::maximum(in, 8, out);
  gpukit::argmin(in, 8, index);
  gpukit::argmax(in, 8, index);
  gpukit::reduce(in, 8, out, op::multiplies{}, 1);
  gpukit::transform_reduce(in, 8, out, op::plus{}, halve, 0);
  gpukit::dot(in, in, 8, out);
  gpukit::relative_error(in, in, 8, out);

  const auto rows = gpukit::each_row(view);
  gpukit::sum(rows, out, options);
  gpukit::minimum(rows, out);
  gpukit::maximum(rows, out);
  gpukit::argmin(rows, index);
  gpukit::argmax(rows, index);
  gpukit::reduce(rows, out, op::multiplies{}, 1);
  gpukit::transform_reduce(rows, out, op::plus{}, halve, 0);
  use(gpukit::each_column(view), op::minimum{}, op::maximum{}, options.stream());
}

void copies(matrix from, column_matrix to, gpukit::stream_ref stream) {
  const auto options = gpukit::copy_options().stream(stream);
  gpukit::copy(from.data, 8, to.data, options);
  gpukit::copy(from, to, options.stream());
  gpukit::fill(to.data, 8, 0);
  gpukit::fill(to, 0);
}

void timers(gpukit::event_timer& timer, gpukit::stage_timer& stages, gpukit::stream_ref stream) {
  timer.start(stream);
  timer.stop();
  gpukit::milliseconds elapsed = timer.elapsed();
  const gpukit::scoped_timer scoped(elapsed, stream);
  const gpukit::stage_timer::scope_guard guard = stages.scope("stage", stream);
  use(timer.is_complete(), gpukit::microseconds(elapsed));
  for (const gpukit::stage_time& stage : stages.collect()) {
    use(stage.name, stage.count, stage.failures, stage.total, stage.minimum, stage.maximum, stage.mean());
  }
}

void measure_and_compare(const gpukit::contender& entrant, gpukit::milliseconds time, gpukit::stream_ref stream) {
  use(entrant.name, entrant.work, entrant.check);
  using mode = gpukit::timing_mode;
  using unit = gpukit::arithmetic;
  use(mode::stream, mode::mixed, mode::sustained, mode::graph, unit::fp64, unit::tf32, unit::fp16, unit::int8);
  const auto options = gpukit::measure_options().stream(stream).mode(mode::single);
  use(options.precision(0.1), options.time_limit(time), options.samples(1, 2), options.warm_up(time),
      options.sample_size(time, 10), options.set_up([](gpukit::stream_ref) {}), options.check([] { return true; }),
      options.flops(1, unit::fp32), options.bytes(1), options.tolerance(0.1), options.locked_megahertz(1400),
      options.stream());

  const gpukit::measurement found = gpukit::measure(entrant, options);
  use(found.has_time(), found.name, found.mode, found.median, found.mean, found.minimum, found.spread, found.samples,
      found.calls_per_sample, found.stopped_by, found.overhead, found.host_time, found.includes_host_time,
      found.found_no_work, found.flops, found.in_cache, found.left_out);
  const gpukit::confidence_interval<gpukit::milliseconds>& interval = found.interval;
  const gpukit::rate& rate = *found.bandwidth;
  const gpukit::clock_report& clock = *found.clock;
  use(interval.low, interval.high, rate.per_second, rate.share_of_peak);
  use(clock.median_megahertz, clock.lowest_megahertz, clock.throttled);
  using reason = gpukit::stop_reason;
  use(gpukit::stop_reason::precision, reason::time_limit, reason::sample_limit, reason::wrong_answer);

  const gpukit::comparison compared = gpukit::compare(entrant, entrant, entrant, options);
  const gpukit::speed_ratio ratio = gpukit::compare(std::vector{entrant}, options).ratio(1, 0);
  use(compared.results, compared[0], compared.tolerance, ratio.value, ratio.interval, ratio.verdict);
  use(gpukit::verdict::same, gpukit::verdict::faster, gpukit::verdict::slower, gpukit::verdict::undecided);
}

void printing(std::ostream& out, const gpukit::gemm_plan& plan, const gpukit::comparison& compared) {
  const gpukit::measurement& found = compared[0];
  const gpukit::speed_ratio ratio = compared.ratio();
  out << plan << gpukit::to_string(plan) << gpukit::name_of(plan.kernel) << gpukit::name_of(found.mode)
      << gpukit::name_of(found.stopped_by) << gpukit::name_of(ratio.verdict)
      << fmt::format("{}{}{}{}{}", plan, plan.kernel, found.mode, found.stopped_by, ratio.verdict)
      << fmt::format("{}{}{}{}", found, compared, ratio, gpukit::stage_time{});
}

__device__ void inside_a_kernel(matrix global, matrix shared) {
  use(warp::reduce(1, op::plus{}), warp::all_reduce(1), block::reduce(1, op::plus{}), block::all_reduce(1));
  block::copy(global.data, 8, shared.data);
  block::copy(global, shared);
  block::copy_async(global.data, 8, shared.data);
  block::copy_async(global, shared);
  block::wait_for_copies<vendor::native, 1>();
}

namespace tiles {

namespace tile = gpukit::tile;
using gpukit::half;
using backend = tile::warp_backend<vendor::native, half>;
using shape = tile::block_shape<backend, 64, 32>;
using view = gpukit::matrix_view<half, gpukit::layout::row_major>;
struct ring;

template <class Backend>
struct any_kernel;

void on_the_host(view from, gpukit::scratch_span span) {
  using traits = gpukit::element_traits<half>;
  using kind = gpukit::element_kind;
  use(traits::kind, traits::bits, traits::is_input, traits::accumulator{}, traits::convert(1));
  use(kind::int8, kind::int32, kind::float16, kind::bfloat16, kind::float32, kind::float64, kind::other);
  use(gpukit::element_kind::e4m3, kind::e5m2);
  use(gpukit::batched(from, 1, 1, 1, 1), from.outer_batch_count, from.outer_batch_stride);
  const gpukit::launch_config config = gpukit::launch_config(1, 1).cluster(2).dependent();
  use(config.cluster_size, config.is_dependent);

  const tile::launch_options options = tile::launch_options().scratch(span);
  using launches = decltype(tile::launch<any_kernel>(options, from), tile::launch_on<any_kernel, backend>(options));
  use(std::is_void_v<launches>, tile::launch_scratch_bytes, tile::hopper_backend<half>::is_hopper);
  use(backend::vendor{}, backend::input{}, backend::atom{}, backend::loads_asynchronously);
  use(tile::hopper_backend<gpukit::float8_e4m3, gpukit::float8_e5m2>::b_input{});
  use(shape::warps, shape::rows, shape::warp_rows, shape::backend{}, shape::sum{});
  tile::global<shape, 64, 64> matrix(from);
  const tile::schedule schedule = tile::schedule::in_clusters(2);
  use(matrix.rows(), matrix.columns(), matrix.view(), tile::schedule::dynamic(), schedule.cluster_size,
      schedule.is_dynamic);
  use(tile::pipeline<shape>(2, schedule, tile::one_of(tile::multicast(matrix))).work_items());
  const tile::order order(1, 1);
  const tile::index index = order[0];
  use(order.count(), index.row, index.column, index.batch, index.split, tile::count(1, 1));
}

struct ring {
  unsigned char* next();
  void release(bool holds_another);
  void take_turn(void (*start)());
};

__device__ void in_compute(tile::stages<shape, ring>& stages, const tile::global<shape, 64, 64>& matrix, view to,
                           void (*start)()) {
  gpukit::pdl_wait();
  gpukit::pdl_launch_dependents();
  const tile::stage<shape> stage = stages.next();
  const tile::shared<shape, 64, 64> in_stage = stage[matrix];
  const tile::a_operand<shape, 64> a = tile::as_a(in_stage);
  tile::accumulator<shape, 64> sums;
  sums.multiply(a, tile::transposed(in_stage));
  stages.for_each([&](auto /*stage*/) { sums.multiply_add(a, in_stage); });
  stages.in_turn(start);
  tile::wait_for_products<shape, 1>();
  stages.release();
  tile::accumulator<shape, 64>::sums values = sums.wait() + sums.finished();
  values.fill(0);
  values.mask([](int row, int column) { return row < column; }, 0);
  const tile::per_row<shape> top = tile::reduce_rows(values, op::maximum{});
  use(tile::registers<shape, int, 32>(tile::uninitialized{}), tile::exp2(top), tile::reciprocal(top), tile::sqrt(top));
  use(tile::reduce_across_lanes(tile::reduce_in_lanes(values, op::plus{}), op::plus{}), tile::load(in_stage));
  use(tile::any(tile::map([](float value) { return value > 0; }, top)));
  const tile::corner at{};
  use(at.row, at.column, at.batch, at.outer_batch);
  tile::store(to, at, tile::load<shape, 64>(to, at));
}

namespace hopper = tile::hopper;
// NOLINTBEGIN(misc-unused-using-decls)
using hopper::alignment_of, hopper::count_clusters, hopper::with_constant, hopper::with_width;
using hopper::block_flag, hopper::box_handover, hopper::box_sender, hopper::work_queue;
using hopper::block_memory, hopper::memory_plan, hopper::roles, hopper::shared_place;
using hopper::box_layout, hopper::box_reader;
using hopper::box_writer, hopper::box_map, hopper::index_range, hopper::output_window;
using hopper::cluster_capacity, hopper::cluster_place, hopper::cluster_shape, hopper::multicast_group;
using hopper::cluster_sum, hopper::subtile;
using hopper::consumer, hopper::empty_stage, hopper::producer;
using hopper::loader, hopper::source, hopper::source_maps;
// NOLINTEND(misc-unused-using-decls)

}  // namespace tiles

using tile = block::gemm_tile<vendor::native, float, 64, 64, 16, 128, warp::default_atom<vendor::native, float>>;

__device__ void gemm_tile(matrix view, tile::pipeline<>& pipeline, tile::a_tile<>& a, tile::b_tile<>& b) {
  tile sums;
  use(tile::m, tile::n, tile::k, tile::threads, tile::warp_rows, tile::first_warp_row());
  sums.multiply_add(view, view, pipeline);
  sums.multiply_add(view, view, view.data, pipeline);
  a.load(view);
  b.set(0, 0, 1);
  sums.multiply_add(a, b);
  sums.for_each([](int /*row*/, int /*column*/, tile::accumulator& sum) { sum = 0; });
  sums.store(view);
  use(warp::fma_atom<vendor::nvidia, gpukit::half>{}, warp::wmma_atom<vendor::nvidia, gpukit::half>{},
      warp::mma_sync_atom<vendor::nvidia, gpukit::half>{}, warp::matrix_core_atom<vendor::amd_cdna, gpukit::half>{});
}

void on_the_simulator() {
  const gpukit::scoped_simulation_order order(gpukit::simulation_order::shuffled(1));
  use(gpukit::simulation_order::forward(), gpukit::simulation_order::backward());
}

void macros_and_version() {
  static_assert(std::is_same_v<vendor::native, vendor::GPUKIT_SIMULATE>);
  static_assert(GPUKIT_SIMULATE_ARCH >= 80);
  use(gpukit::version_major, gpukit::version_minor, gpukit::version_patch, gpukit::version_number,
      gpukit::version_string);
  use(GPUKIT_VERSION_MAJOR, GPUKIT_VERSION_MINOR, GPUKIT_VERSION_PATCH, GPUKIT_VERSION, GPUKIT_VERSION_STRING);
}
