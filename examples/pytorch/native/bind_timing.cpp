// The timer, measure and compare for Python. Times cross as floats of milliseconds, and results as dictionaries with
// the fields of the classes in results.py.
#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <gpukit/timer.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "measure_kernels.hpp"

namespace gpukit_torch {
namespace {

namespace py = pybind11;
using namespace py::literals;
using gpukit::measure_options;
using gpukit::milliseconds;

/// A name, the work, and a check that may be empty. pybind11 takes the GIL for each call of the two.
using entrant = std::tuple<std::string, std::function<void()>, std::function<bool()>>;

gpukit::stream_ref stream_at(std::uintptr_t handle) { return reinterpret_cast<cudaStream_t>(handle); }

/// Python has made the stream current, so the work is not told of it.
gpukit::contender contender_of(const entrant& given) {
  return {std::get<0>(given), [work = std::get<1>(given)](gpukit::stream_ref) { work(); }, std::get<2>(given)};
}

py::object fields_of(const std::optional<gpukit::rate>& rate) {
  if (!rate) return py::none();
  return py::dict("per_second"_a = rate->per_second, "share_of_peak"_a = rate->share_of_peak);
}

py::object fields_of(const std::optional<gpukit::clock_report>& clock) {
  if (!clock) return py::none();
  return py::dict("median_megahertz"_a = clock->median_megahertz, "lowest_megahertz"_a = clock->lowest_megahertz,
                  "throttled"_a = clock->throttled);
}

py::dict fields_of(const gpukit::measurement& result) {
  py::list samples;
  for (const milliseconds sample : result.samples) samples.append(sample.count());
  return py::dict("name"_a = result.name, "mode"_a = name_of(result.mode), "stopped_by"_a = name_of(result.stopped_by),
                  "median"_a = result.median.count(),
                  "interval"_a = std::pair(result.interval.low.count(), result.interval.high.count()),
                  "mean"_a = result.mean.count(), "minimum"_a = result.minimum.count(), "spread"_a = result.spread,
                  "samples"_a = samples, "calls_per_sample"_a = result.calls_per_sample,
                  "overhead"_a = result.overhead.count(), "host_time"_a = result.host_time.count(),
                  "includes_host_time"_a = result.includes_host_time, "found_no_work"_a = result.found_no_work,
                  "flops"_a = fields_of(result.flops), "bandwidth"_a = fields_of(result.bandwidth),
                  "in_cache"_a = result.in_cache, "clock"_a = fields_of(result.clock), "left_out"_a = result.left_out);
}

py::dict fields_of(const gpukit::speed_ratio& ratio) {
  return py::dict("value"_a = ratio.value, "interval"_a = std::pair(ratio.interval.low, ratio.interval.high),
                  "verdict"_a = name_of(ratio.verdict));
}

template <class Wait>
auto without_gil(const Wait& wait) {
  const py::gil_scoped_release released;
  return wait();
}

py::dict measure(const entrant& given, const measure_options& options) {
  const gpukit::contender work = contender_of(given);
  return fields_of(without_gil([&] { return run_measure(work, options); }));
}

/// The measurements, and for each contender its ratio against each.
std::pair<py::list, py::list> compare(const std::vector<entrant>& given, const measure_options& options) {
  std::vector<gpukit::contender> contenders;
  for (const entrant& each : given) contenders.push_back(contender_of(each));
  const gpukit::comparison compared = without_gil([&] { return run_compare(contenders, options); });

  py::list results;
  py::list ratios;
  for (std::size_t contender = 0; contender < given.size(); ++contender) {
    results.append(fields_of(compared[contender]));
    py::list row;
    for (std::size_t baseline = 0; baseline < given.size(); ++baseline) {
      row.append(fields_of(compared.ratio(contender, baseline)));
    }
    ratios.append(row);
  }
  return {results, ratios};
}

void bind_options(py::module_& module) {
  using gpukit::arithmetic;
  using gpukit::timing_mode;
  py::enum_<timing_mode> modes(module, "Mode");
  for (const timing_mode mode :
       {timing_mode::single, timing_mode::stream, timing_mode::mixed, timing_mode::sustained, timing_mode::graph}) {
    modes.value(name_of(mode), mode);
  }
  py::enum_<arithmetic>(module, "Arithmetic")
      .value("fp32", arithmetic::fp32)
      .value("fp64", arithmetic::fp64)
      .value("tf32", arithmetic::tf32)
      .value("fp16", arithmetic::fp16)
      .value("int8", arithmetic::int8);

  using self = const measure_options&;
  py::class_<measure_options>(module, "MeasureOptions")
      .def(py::init([](std::uintptr_t stream) { return measure_options(stream_at(stream)); }))
      .def("mode", &measure_options::mode)
      .def("precision", &measure_options::precision)
      .def("tolerance", &measure_options::tolerance)
      .def("samples", &measure_options::samples)
      .def("flops", &measure_options::flops)
      .def("bytes", &measure_options::bytes)
      .def("locked_megahertz", &measure_options::locked_megahertz)
      .def("time_limit", [](self options, double limit) { return options.time_limit(milliseconds(limit)); })
      .def("warm_up", [](self options, double time) { return options.warm_up(milliseconds(time)); })
      .def("sample_size", [](self options, double time,
                             int most_calls) { return options.sample_size(milliseconds(time), most_calls); })
      .def("set_up", [](self options, const std::function<void()>& step) {
        return options.set_up([step](gpukit::stream_ref) { step(); });
      });
}

}  // namespace

void bind_timing(py::module_& module) {
  using gpukit::event_timer;
  py::class_<event_timer>(module, "EventTimer")
      .def(py::init())
      .def("start", [](event_timer& timer, std::uintptr_t stream) { timer.start(stream_at(stream)); })
      .def("stop", &event_timer::stop)
      .def("milliseconds",
           [](const event_timer& timer) { return without_gil([&] { return timer.elapsed().count(); }); });
  bind_options(module);
  module.def("measure", measure);
  module.def("compare", compare);
}

}  // namespace gpukit_torch
