// Turns the result codes of the Unified Runtime and of OpenCL into exceptions that explain themselves.
//
//   URSA_ENFORCE(urKernelSetArgValue(kernel, 2, sizeof scale, nullptr, &scale));
//   URSA_ENFORCE(clFinish(queue));
//
// Link with -lur_loader.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef URSA_ENFORCE_HPP_INCLUDED
#define URSA_ENFORCE_HPP_INCLUDED

#include <cstdint>
#include <stdexcept>
#include <string>

#include "../ur_api.h"

extern "C" {
// As ursaResultName and ursaResultExplanation, for an OpenCL code.
const char *ursaClResultName(int32_t code);
const char *ursaClResultExplanation(int32_t code);
}

namespace ursa {

// A failed call. what() gives the call, its place, the code's name and meaning, and the cause.
class Error : public std::runtime_error {
public:
  Error(int32_t code, const std::string &text) : std::runtime_error(text), code_(code) {}

  // A ur_result_t, or an OpenCL code, which is negative.
  int32_t code() const noexcept { return code_; }

private:
  int32_t code_;
};

namespace detail {

struct Site {
  const char *call;
  const char *file;
  int line;
};

[[noreturn]] inline void fail(Site site, int32_t code, const char *name, const char *explanation) {
  std::string text = std::string(site.call) + " failed at " + site.file + ":" +
                     std::to_string(site.line) + " with " + (name ? name : "an unknown code") +
                     " (" + std::to_string(code) + ")";
  if (explanation)
    text += std::string(": ") + explanation;
  if (const char *cause = ursaGetLastError(code))
    text += std::string(". Cause: ") + cause;
  throw Error(code, text);
}

inline void enforce(ur_result_t result, Site site) {
  if (result != UR_RESULT_SUCCESS)
    fail(site, result, ursaResultName(result), ursaResultExplanation(result));
}

inline void enforce(int32_t code, Site site) {
  if (code != 0)
    fail(site, code, ursaClResultName(code), ursaClResultExplanation(code));
}

} // namespace detail
} // namespace ursa

// Evaluates its argument once, and throws ursa::Error unless it gives success.
#define URSA_ENFORCE(...)                                                                          \
  ::ursa::detail::enforce((__VA_ARGS__), ::ursa::detail::Site{#__VA_ARGS__, __FILE__, __LINE__})

#endif
