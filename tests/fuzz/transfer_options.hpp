#pragma once

#include <CLI/CLI.hpp>
#include <iterator>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "properties.hpp"
#include "transfer/sweep.hpp"

namespace fuzz {

/// The text is a command line, split at white space. What CLI11 itself refuses gives the defaults.
inline bench::transfer::arguments arguments_in(const std::string& text) {
  bench::transfer::arguments typed;
  CLI::App parser;
  bench::option_list options(parser);
  typed.declare(options);
  std::istringstream line(text);
  const std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
  try {
    parser.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError&) {
    return {};
  }
  return typed;
}

inline void check_sweep(const bench::transfer::sweep& sweep) {
  const auto& [tests, types, blocks, exponents, ub_kilobytes, passes] = sweep;
  expect(!tests.empty() && !types.empty() && !ub_kilobytes.empty() && passes > 0, "there is something to run");
  expect(1 <= blocks.first && blocks.first <= blocks.last, "the blocks are a range");
  expect(0 <= exponents.first && exponents.first <= exponents.last, "the exponents are a range");
  expect(sweep.span() >> exponents.last >= blocks.last, "the memory holds every slice");
  expect(std::set(ub_kilobytes.begin(), ub_kilobytes.end()).size() == ub_kilobytes.size(), "no UB size is repeated");
  for (const auto& type : types) expect(std::int64_t{1} << exponents.first >= type.bytes, "a slice holds an element");

  // The command lists the jobs only once the device has been found to hold that many blocks.
  const std::size_t count =
      ub_kilobytes.size() * (blocks.last - blocks.first + 1) * (exponents.last - exponents.first + 1);
  if (count > 1000) return;
  for (const bench::transfer::job& work : sweep.jobs(tests.front())) {
    expect(work.bytes < work.stride && work.span() <= sweep.span(), "a job fits the memory");
    expect((work.ub_bytes > 0) == (work.path != bench::transfer::route::direct), "only a direct job has no UB");
  }
}

inline void check_transfer_options(const std::string& text) {
  const auto typed = unless_refused("--", [&] { return arguments_in(text); });
  if (!typed) return;
  if (const auto sweep = unless_refused("--", [&] { return typed->chosen_sweep(); })) check_sweep(*sweep);
  for (const int count : {1, 2, 3}) {
    const auto devices = unless_refused("--device", [&] { return typed->chosen_devices(count); });
    if (!devices) continue;
    for (const int device : {devices->local, devices->remote.value_or(0)}) {
      expect(device >= 0 && device < count, "a device exists");
    }
  }
}

}  // namespace fuzz
