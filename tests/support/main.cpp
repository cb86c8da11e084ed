#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <iostream>
#include <string>

#include "skip.hpp"

int main(int argc, char** argv) {
  constexpr int skipped = 77;  // ctest's SKIP_RETURN_CODE
  if (const std::string reason = test::reason_to_skip(); !reason.empty()) {
    std::cout << "Skipped: " << reason << '\n';
    return skipped;
  }
  return Catch::Session().run(argc, argv);
}
