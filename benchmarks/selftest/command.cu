// gpukit-bench selftest
#include "harness/command.hpp"
#include "harness/vendors.hpp"
#include "selftest.hpp"

namespace {

class selftest_command : public bench::command {
  bool run(bench::report& results) override {
    const auto keep = [&](const char* name, const selftest::finding& found) {
      results.results.push_back({{"check", name}, {"verdict", name_of(found.outcome)}, {"detail", found.detail}});
    };
    return bench::with_vendor([&](auto vendor) { return selftest::run<decltype(vendor)>(keep); });
  }
};

const bench::registration<selftest_command> registered("selftest", "Check each kernel family and vendor assumption");

}  // namespace
