#include "engine.hpp"

#include <cstdlib>
#include <fstream>

void require(bool holds, std::string_view fault, std::string_view detail) {
  if (holds)
    return;
  std::fprintf(stderr, "fault: %s %s\n", std::string(fault).c_str(), std::string(detail).c_str());
  std::abort();
}

void judge(std::string_view function, int result) {
  ++(result == 0 ? successes : refusals);
  const char *text = result == 0 ? "" : ursaGetLastError(result);
  const std::string_view cause = text ? text : "";
  static const bool is_traced = std::getenv("FUZZ_TRACE");
  if (is_traced)
    std::fprintf(stderr, "%s gave %d %s\n", std::string(function).c_str(), result, text ? text : "");
  require(result == 0 || !cause.empty(), function, "left no cause");
  require(cause.find("internal error") == cause.npos, cause);
}

const Engine &engine() {
  static const Engine only = [] {
    Engine made;
    OK(urAdapterGet(1, &made.adapter, nullptr));
    OK(urPlatformGet(made.adapter, 1, &made.platform, nullptr));
    OK(urDeviceGet(made.platform, UR_DEVICE_TYPE_CPU, 1, &made.device, nullptr));
    OK(urContextCreate(1, &made.device, nullptr, &made.context));
    std::ifstream file(IDLE_SPV, std::ios::binary);
    made.module.assign(std::istreambuf_iterator<char>(file), {});
    return made;
  }();
  return only;
}
