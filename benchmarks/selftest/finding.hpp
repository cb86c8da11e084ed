// The self-test needs nothing but gpukit and the standard library, so that a vendor's compiler alone can build it.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace selftest {

/// A note is a fact about the card on which gpukit does not rely.
enum class verdict : std::uint8_t { pass, note, fail };

constexpr const char* name_of(verdict of) {
  return of == verdict::pass ? "pass" : of == verdict::note ? "note" : "FAIL";
}

struct finding {
  verdict outcome;
  std::string detail;
};

inline finding expect(bool holds, std::string detail) {
  return {holds ? verdict::pass : verdict::fail, std::move(detail)};
}

}  // namespace selftest
