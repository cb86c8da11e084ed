// The suite's cases, as a program that lists and runs them sees them. Nothing here needs a GPU toolkit.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "cases/outcome.hpp"

namespace bench::cases {

enum class parameter_kind : std::uint8_t { count, bytes, choice };

/// A number for a count or a byte size, and a name for a choice.
using value = std::variant<std::int64_t, std::string>;

/// Which default values to sweep. `small` is for the simulator.
enum class scale : std::uint8_t { quick, full, small };

struct parameter {
  std::string name;
  parameter_kind kind = parameter_kind::count;
  /// Of a count or a byte size. Every number between them is valid, and so are they.
  std::int64_t least = 0;
  std::int64_t most = 0;
  /// Of a choice, in lower case.
  std::vector<std::string> choices;
  std::vector<value> quick;
  std::vector<value> full;
  std::vector<value> small;

  [[nodiscard]] const std::vector<value>& defaults(scale wanted) const {
    if (wanted == scale::small) return small;
    return wanted == scale::quick ? quick : full;
  }
};

/// A value for each of a case's parameters, by name. A sweep is the Cartesian product of the parameters' values.
using point = std::map<std::string, value>;

struct run_options {
  int device = 0;
  /// Of the input data.
  std::uint64_t seed = 1;
  /// One of `mode_names()`. A case that has a meaning in one mode only keeps that, and its measurements say so.
  std::string mode = "stream";
  /// Adds gpukit's fastest path to its PTX-free one, where the two differ.
  bool tuned = false;
  /// Changes one element of each answer before its check, which shows that the check can fail.
  bool damages_answers = false;
};

inline std::vector<std::string> mode_names() { return {"stream", "single", "mixed", "sustained", "graph"}; }

/// In the order in which they run. A program with a single case has empty ones.
inline std::vector<std::string> group_names() { return {"compute", "memory", "op", "algorithm"}; }

using runner = std::function<outcome(const point&, const run_options&)>;

struct definition {
  /// The stem of its file, unique among all groups.
  std::string name;
  /// Its folder.
  std::string group;
  std::string summary;
  std::vector<parameter> parameters;
  /// What the compiler said, if it rejected the case. Then `parameters` is empty because they are unknown, and any
  /// point gives a build failure.
  std::string build_error;
  /// Checks the answer, warms up and times one point. Its values have to be valid, as `parse_suite` leaves them.
  /// Whatever goes wrong becomes the outcome: it does not throw.
  runner run;
};

/// The cases in this program: by group, then by name.
const std::vector<definition>& all_cases();

/// For a case's file to call as the program starts.
void add_case(definition added);

/// The same, with the name and the group that follow from the path of its file.
void add_case_of(const char* file, const char* summary, const std::vector<parameter>& parameters,
                 const char* build_error, const runner& run);

/// What the build compiles in the place of a case that the compiler rejects.
struct rejected_case {
  rejected_case(const char* file, const char* message) noexcept;
};

}  // namespace bench::cases
