// What every case starts from: a context and an in-order queue, and helpers that tidy up after it.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <functional>
#include <gtest/gtest.h>
#include <numeric>
#include <string>
#include <vector>

#include "door.hpp"

// The call must succeed, or the case ends here.
#define OK(...) ::test::require_success((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
// The call must give UR_RESULT_ERROR_<code>.
#define FAILS(code, ...)                                                                           \
  ::test::expect_result(UR_RESULT_ERROR_##code, (__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
// As EXPECT_TRUE, which takes far longer to compile.
#define CHECK(...) ::test::check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace test {

using Bytes = std::vector<uint8_t>;
using Words = std::vector<uint32_t>;

inline std::vector<Tally *> tallies() {
  return {
#define FUNCTION(name) &name,
#include "functions.inc"
#undef FUNCTION
  };
}

inline bool contains(const std::string &text, const char *part) {
  return text.find(part) != std::string::npos;
}

inline bool is_unsupported(const std::string &function) {
  for (const char *part : {"Bindless", "HostPipe", "MemoryExport", "NativeCommand",
                           "GetNativeHandleExp", "Pitched"})
    if (contains(function, part))
      return true;
  return false;
}

// One of the engine's exports.
template <class Function> Function *exported(const char *name) {
  static void *engine = dlopen(ADAPTER, RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function *>(dlsym(engine, name));
}

inline std::string cause_of(ur_result_t result) {
  const char *cause = exported<decltype(ursaGetLastError)>("ursaGetLastError")(result);
  return cause ? cause : "";
}

inline void check(bool holds, const char *condition, const char *file, int line) {
  if (!holds)
    ADD_FAILURE_AT(file, line) << condition;
}

inline void expect_result(ur_result_t expected, ur_result_t actual, const char *call,
                          const char *file, int line) {
  auto *name = exported<decltype(ursaResultName)>("ursaResultName");
  if (actual != expected)
    ADD_FAILURE_AT(file, line) << call << "\n  gave " << name(actual) << ", not " << name(expected)
                               << "\n  " << cause_of(actual);
  else if (actual != UR_RESULT_SUCCESS && cause_of(actual).empty())
    ADD_FAILURE_AT(file, line) << call << "\n  left no cause";
}

inline void require_success(ur_result_t actual, const char *call, const char *file, int line) {
  expect_result(UR_RESULT_SUCCESS, actual, call, file, line);
  if (actual != UR_RESULT_SUCCESS)
    throw std::runtime_error("a required call failed");
}

// The answer to a query, fetched as applications do: its size first.
template <class T, class Query, class... Leading>
std::vector<T> query_array(Query &get, Leading... leading) {
  size_t size = 0;
  OK(get(leading..., 0, nullptr, &size));
  CHECK(size % sizeof(T) == 0);
  std::vector<T> answer(size / sizeof(T));
  if (size)
    OK(get(leading..., size, answer.data(), nullptr));
  return answer;
}

template <class T, class Query, class... Leading> T query(Query &get, Leading... leading) {
  T answer{};
  size_t size = 0;
  OK(get(leading..., sizeof answer, &answer, &size));
  CHECK(size == sizeof answer);
  return answer;
}

template <class Query, class... Leading> std::string query_text(Query &get, Leading... leading) {
  std::vector<char> text = query_array<char>(get, leading...);
  CHECK(!text.empty() && strnlen(text.data(), text.size()) == text.size() - 1);
  return std::string(text.data(), strnlen(text.data(), text.size()));
}

inline Bytes module(const std::string &name) {
  std::ifstream file(BUILD_DIR "/" + name + ".spv", std::ios::binary);
  return Bytes(std::istreambuf_iterator<char>(file), {});
}

inline Words counting(size_t count, uint32_t first = 0) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

struct Fixture : testing::Test {
  ur_adapter_handle_t adapter = nullptr;
  ur_platform_handle_t platform = nullptr;
  ur_device_handle_t device = nullptr;
  ur_context_handle_t context = nullptr;
  ur_queue_handle_t queue = nullptr;
  std::vector<std::function<ur_result_t()>> clean_ups;

  void SetUp() override {
    OK(urLoaderInit(0, nullptr));
    OK(urAdapterGet(1, &adapter, nullptr));
    OK(urPlatformGet(own(adapter, urAdapterRelease), 1, &platform, nullptr));
    OK(urDeviceGet(platform, UR_DEVICE_TYPE_CPU, 1, &device, nullptr));
    OK(urContextCreate(1, &device, nullptr, &context));
    own(context, urContextRelease);
    queue = make_queue(0);
  }

  void TearDown() override {
    OK(urQueueFinish(queue));
    for (; !clean_ups.empty(); clean_ups.pop_back())
      OK(clean_ups.back()());
    OK(urLoaderTearDown());
  }

  // Releases `handle` when the case ends.
  template <class Handle> Handle own(Handle handle, Entry<ur_result_t(Handle)> &release) {
    clean_ups.push_back([handle, &release] { return release(handle); });
    return handle;
  }

  ur_queue_handle_t make_queue(ur_queue_flags_t flags) {
    ur_queue_properties_t properties{UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, nullptr, flags};
    ur_queue_handle_t made;
    OK(urQueueCreate(context, device, &properties, &made));
    return own(made, urQueueRelease);
  }

  // Shared USM that holds `words`.
  uint32_t *make_usm(const Words &words) {
    void *made;
    OK(urUSMSharedAlloc(context, device, nullptr, nullptr, words.size() * 4, &made));
    clean_ups.push_back([this, made] { return urUSMFree(context, made); });
    return static_cast<uint32_t *>(std::memcpy(made, words.data(), words.size() * 4));
  }

  ur_mem_handle_t make_buffer(Words words) {
    ur_buffer_properties_t properties{UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, nullptr, words.data()};
    ur_mem_handle_t made;
    OK(urMemBufferCreate(context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, words.size() * 4,
                         &properties, &made));
    return own(made, urMemRelease);
  }

  // The contents, once the queue has finished.
  Words read(const uint32_t *usm, size_t count) {
    OK(urQueueFinish(queue));
    return Words(usm, usm + count);
  }

  Words read(ur_mem_handle_t buffer) {
    Words words(query<size_t>(urMemGetInfo, buffer, UR_MEM_INFO_SIZE) / 4);
    OK(urEnqueueMemBufferRead(queue, buffer, true, 0, words.size() * 4, words.data(), 0, nullptr,
                              nullptr));
    return words;
  }

  ur_program_handle_t make_program(const char *name,
                                   const ur_program_properties_t *properties = nullptr) {
    Bytes il = module(name);
    ur_program_handle_t made;
    OK(urProgramCreateWithIL(context, il.data(), il.size(), properties, &made));
    return own(made, urProgramRelease);
  }

  ur_program_handle_t build(const char *name) {
    ur_program_handle_t program = make_program(name);
    OK(urProgramBuild(context, program, nullptr));
    return program;
  }

  ur_kernel_handle_t make_kernel(ur_program_handle_t program, const char *name) {
    ur_kernel_handle_t made;
    OK(urKernelCreate(program, name, &made));
    return own(made, urKernelRelease);
  }

  // The kernel `scale`, set to multiply `data` by `factor`.
  ur_kernel_handle_t make_scale(uint32_t *data, uint32_t factor) {
    ur_kernel_handle_t kernel = make_kernel(build("arithmetic"), "scale");
    OK(urKernelSetArgPointer(kernel, 0, nullptr, data));
    OK(urKernelSetArgValue(kernel, 1, sizeof factor, nullptr, &factor));
    return kernel;
  }

  ur_result_t launch(ur_kernel_handle_t kernel, size_t global, size_t local = 0) {
    return urEnqueueKernelLaunch(queue, kernel, 1, nullptr, &global, local ? &local : nullptr, 0,
                                 nullptr, 0, nullptr, nullptr);
  }

  // What a kernel with one pointer argument stores there.
  uint32_t result_of(ur_program_handle_t program, const char *name) {
    ur_kernel_handle_t kernel = make_kernel(program, name);
    uint32_t *result = make_usm({0});
    OK(urKernelSetArgPointer(kernel, 0, nullptr, result));
    OK(launch(kernel, 1));
    return read(result, 1)[0];
  }
};

} // namespace test
