// A small client of Ursa. It opens the library itself, so that a case can act before that.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <cstring>
#include <dlfcn.h>
#include <numeric>
#include <ur_api.h>

#include "process.hpp"

#define OK(...) require_success((__VA_ARGS__), __FILE__, __LINE__)
#define FIND(library, name) reinterpret_cast<decltype(&::name)>(dlsym(library, #name))

// Enough work-items for a launch to be shared among threads, and too few.
constexpr size_t MANY = 1 << 18, FEW = 64;

inline struct Api {
#define FUNCTION(name) decltype(&::name) name;
#include "functions.inc"
#undef FUNCTION
} api;

inline void *open_library(const char *path, int flags = RTLD_LOCAL) {
  void *library = dlopen(path, RTLD_NOW | flags);
  if (!library)
    fail(__FILE__, __LINE__, dlerror());
  return library;
}

inline void *load_ursa(const char *path = LOADER) {
  void *library = open_library(path);
#define FUNCTION(name) api.name = FIND(library, name);
#include "functions.inc"
#undef FUNCTION
  return library;
}

inline std::string last_error() {
  ur_adapter_handle_t adapter;
  const char *cause = "";
  int32_t code;
  api.urAdapterGet(1, &adapter, nullptr);
  api.urAdapterGetLastError(adapter, &cause, &code);
  api.urAdapterRelease(adapter);
  return cause;
}

inline void require_success(ur_result_t result, const char *file, int line) {
  if (result != UR_RESULT_SUCCESS)
    fail(file, line, "error " + std::to_string(result) + ": " + last_error());
}

inline ur_device_handle_t find_device() {
  if (!api.urLoaderInit)
    load_ursa();
  ur_adapter_handle_t adapter;
  ur_platform_handle_t platform;
  ur_device_handle_t device;
  uint32_t count;
  OK(api.urLoaderInit(0, nullptr));
  OK(api.urAdapterGet(1, &adapter, nullptr));
  OK(api.urPlatformGet(adapter, 1, &platform, nullptr));
  OK(api.urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, &count));
  CHECK(count == 1);
  OK(api.urAdapterRelease(adapter));
  return device;
}

struct Pinned {
  Pinned() = default;
  Pinned(const Pinned &) = delete;
};

struct Context : Pinned {
  ur_device_handle_t device = find_device();
  ur_context_handle_t handle;

  Context() { OK(api.urContextCreate(1, &device, nullptr, &handle)); }
  ~Context() {
    OK(api.urContextRelease(handle));
    OK(api.urLoaderTearDown());
  }
};

struct Queue : Pinned {
  ur_queue_handle_t handle;

  explicit Queue(const Context &context, ur_queue_flags_t flags = 0) {
    const ur_queue_properties_t properties{UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, nullptr, flags};
    OK(api.urQueueCreate(context.handle, context.device, &properties, &handle));
  }
  ~Queue() { OK(api.urQueueRelease(handle)); }
  void finish() const { OK(api.urQueueFinish(handle)); }
};

// USM whose element i should be i * scale + offset.
struct Array : Pinned {
  ur_context_handle_t context;
  size_t size;
  uint32_t *data, scale = 1, offset = 0;

  Array(const Context &owner, size_t size) : context(owner.handle), size(size) {
    OK(api.urUSMSharedAlloc(context, owner.device, nullptr, nullptr, size * sizeof *data,
                            reinterpret_cast<void **>(&data)));
    std::iota(data, data + size, 0);
  }
  ~Array() { OK(api.urUSMFree(context, data)); }

  void expect_affine(uint32_t factor, uint32_t addend) {
    scale *= factor;
    offset = offset * factor + addend;
  }
  void check() const {
    for (uint32_t i = 0; i < size; ++i)
      CHECK(data[i] == i * scale + offset);
  }
};

// Never destroyed, since threads and handlers use it while the process exits.
inline const std::string &original_module = *new std::string(contents(KERNELS));

// A module that differs for each factor.
inline std::string module_with(uint32_t factor) {
  std::string module = original_module;
  std::memcpy(&module.at(module.find("\x23\x01\xC7\xFA")), &factor, sizeof factor);
  return module;
}

struct Program : Pinned {
  uint32_t factor;
  ur_program_handle_t handle;

  Program(const Context &context, uint32_t factor) : factor(factor) {
    const std::string module = module_with(factor);
    OK(api.urProgramCreateWithIL(context.handle, module.data(), module.size(), nullptr, &handle));
    OK(api.urProgramBuild(context.handle, handle, ""));
  }
  ~Program() { OK(api.urProgramRelease(handle)); }
};

struct Kernel : Pinned {
  uint32_t factor;
  ur_kernel_handle_t handle;

  explicit Kernel(const Program &program, const char *name = "affine") : factor(program.factor) {
    OK(api.urKernelCreate(program.handle, name, &handle));
  }
  ~Kernel() { OK(api.urKernelRelease(handle)); }

  ur_result_t try_launch(const Queue &queue, Array &array, uint32_t addend,
                         ur_event_handle_t after = nullptr, ur_event_handle_t *event = nullptr) {
    OK(api.urKernelSetArgPointer(handle, 0, nullptr, array.data));
    OK(api.urKernelSetArgValue(handle, 1, sizeof addend, nullptr, &addend));
    const ur_result_t result =
        api.urEnqueueKernelLaunch(queue.handle, handle, 1, nullptr, &array.size, nullptr, 0,
                                  nullptr, after != nullptr, after ? &after : nullptr, event);
    if (result == UR_RESULT_SUCCESS)
      array.expect_affine(factor, addend);
    return result;
  }

  void run(const Queue &queue, Array &array) {
    OK(try_launch(queue, array, 5));
    queue.finish();
    array.check();
  }
};

// All that one launch needs.
struct Client {
  Context context;
  Queue queue{context};
  Program program;
  Kernel kernel{program};
  Array array;

  explicit Client(uint32_t factor = 3, size_t items = MANY)
      : program(context, factor), array(context, items) {}
  void run() { kernel.run(queue, array); }
};

// A launch that is in flight from when this is made until it is opened. Nobody waits for it, so
// only Ursa's own threads run it.
struct Held {
  Kernel kernel;
  Array gate;
  ur_event_handle_t event;

  explicit Held(const Client &client, size_t groups = 1, bool is_cooperative = false)
      : kernel(client.program, "hold"), gate(client.context, 2) {
    const size_t one = 1;
    ur_kernel_launch_property_t together{UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE};
    together.value.cooperative = is_cooperative;
    gate.data[1] = 0;
    OK(api.urKernelSetArgPointer(kernel.handle, 0, nullptr, gate.data));
    OK(api.urEnqueueKernelLaunch(client.queue.handle, kernel.handle, 1, nullptr, &groups, &one, 1,
                                 &together, 0, nullptr, &event));
    await([&] { return arrivals() >= (is_cooperative ? groups : 1); });
  }
  ~Held() {
    __atomic_store_n(&gate.data[0], 1, __ATOMIC_RELEASE);
    OK(api.urEventWait(1, &event));
    OK(api.urEventRelease(event));
  }
  uint32_t arrivals() const { return __atomic_load_n(&gate.data[1], __ATOMIC_ACQUIRE); }
};

// Builds and runs OpenCL C, which takes a child process.
inline void run_source(uint32_t value) {
  void *engine = open_library(ADAPTER);
  const std::string source =
      "kernel void k(global uint *out) { *out = " + std::to_string(value) + "u; }";
  const char *text = source.c_str();
  const size_t one = 1;
  uint32_t out = ~value;
  cl_device_id device;
  cl_platform_id platform;
  CHECK(FIND(engine, clIcdGetPlatformIDsKHR)(1, &platform, nullptr) == CL_SUCCESS);
  const cl_icd_dispatch &driver = **reinterpret_cast<cl_icd_dispatch **>(platform);
  CHECK(driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS);
  auto context = driver.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  auto queue = driver.clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  auto program = driver.clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  CHECK(driver.clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS);
  auto kernel = driver.clCreateKernel(program, "k", nullptr);
  auto buffer = driver.clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof out, &out, nullptr);
  driver.clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  driver.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
  CHECK(driver.clFinish(queue) == CL_SUCCESS && out == value);
  CHECK(!(driver.clReleaseMemObject(buffer) | driver.clReleaseKernel(kernel) |
          driver.clReleaseProgram(program) | driver.clReleaseCommandQueue(queue) |
          driver.clReleaseContext(context)));
  dlclose(engine);
}
