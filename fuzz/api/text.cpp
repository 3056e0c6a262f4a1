// Any text, as build options and as a device selector.

#include <cstdlib>
#include <cstring>

#include "engine.hpp"

namespace {

// Half of all bytes stand for a word of either language, so that random input gets somewhere.
std::string spell(const uint8_t *input, size_t size) {
  static const std::vector<const char *> words{
      " ", " ", " ", "\n", "'", "\"", "\\", "#", "é", "\xff", "-D", "-I", "-U", "-cl-std=", "CL3.0",
      "-cl-nv-", "-g ", "-w ", "-cl-fast-relaxed-math ", "-create-library ", "-enable-link-options ",
      "opencl:", "*:", "cuda:", "!", ";", ",", ".", "*", "cpu", "gpu", "0", "0.", "1",
      "18446744073709551616"};
  // A quarter of all inputs keep to the words of options, from "-D" to "-enable-link-options ".
  const bool is_options = size && input[size - 1] % 4 == 0;
  std::string text;
  for (size_t at = 0; at < size; ++at) {
    if (is_options)
      text += words[10 + input[at] % 11];
    else
      text += input[at] < 128 ? std::string(1, input[at]) : words[input[at] % words.size()];
  }
  return text.c_str();
}

std::string build_info(ur_program_handle_t program, ur_program_build_info_t name) {
  size_t size;
  OK(urProgramGetBuildInfo(program, engine().device, name, 0, nullptr, &size));
  std::string text(size, 0);
  OK(urProgramGetBuildInfo(program, engine().device, name, size, text.data(), nullptr));
  return text;
}

void check_log(const char *function, ur_result_t result, ur_program_handle_t program) {
  judge(function, result);
  if (!program)
    return;
  const std::string log = build_info(program, UR_PROGRAM_BUILD_INFO_LOG);
  require(result == UR_RESULT_SUCCESS || log.find('`') != log.npos, "no option is named in", log);
}

void check_options(const char *options) {
  const Engine &ursa = engine();
  ur_program_handle_t program, linked = nullptr;
  OK(urProgramCreateWithIL(ursa.context, ursa.module.data(), ursa.module.size(), nullptr, &program));
  check_log("urProgramCompile", urProgramCompile(ursa.context, program, options), program);
  // Refused options must not have spoilt the program.
  OK(urProgramCompile(ursa.context, program, ""));
  const ur_result_t result = urProgramLink(ursa.context, 1, &program, options, &linked);
  check_log("urProgramLink", result, linked);
  if (linked)
    OK(urProgramRelease(linked));
  OK(urProgramRelease(program));
}

void check_selector(const std::string &selector) {
  const ur_platform_handle_t platform = engine().platform;
  // `setenv` would keep every value for ever.
  static char variable[1 << 16];
  std::snprintf(variable, sizeof variable, "ONEAPI_DEVICE_SELECTOR=%s", selector.c_str());
  putenv(variable);
  uint32_t count = 0;
  const ur_result_t result = urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, 0, nullptr, &count);
  judge("urDeviceGetSelected", result);
  require(result != UR_RESULT_SUCCESS || !std::strpbrk(variable, " \xff"),
          "a malformed selector was accepted:", selector);
  std::vector<ur_device_handle_t> devices(count);
  if (count)
    OK(urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
  for (ur_device_handle_t device : devices)
    OK(urDeviceRelease(device));
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  const std::string text = spell(input, size);
  check_options(text.c_str());
  check_selector(text);
  return 0;
}
