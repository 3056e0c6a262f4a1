// A context and a queue for each test, and helpers that release what they make.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/opencl.h>
#include <gtest/gtest.h>
#include <ur_api.h>

#include <fstream>
#include <functional>
#include <string>
#include <vector>

using Ints = std::vector<cl_int>;
using Bytes = std::vector<unsigned char>;

#define EXPECT_OK(call) EXPECT_EQ(CL_SUCCESS, call)
// For a call that makes something, and stores its code in the fixture's `code`.
#define EXPECT_REFUSED(expected, call) \
  do {                                 \
    EXPECT_EQ(nullptr, call);          \
    EXPECT_EQ(expected, code);         \
  } while (false)
// An extension's function, with the type that the header gives it.
#define EXTENSION(name) extension<decltype(name)>(#name)
#define EXPECT_HOLDS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

// The answer to a query, which must be a whole number of T.
template <class T, class Query, class... Arguments>
std::vector<T> ask_all(Query query, Arguments... arguments) {
  size_t size = 0;
  EXPECT_OK(query(arguments..., 0, nullptr, &size));
  std::vector<T> answer(size / sizeof(T));
  EXPECT_OK(query(arguments..., answer.size() * sizeof(T), answer.data(), nullptr));
  return answer;
}

template <class T, class Query, class... Arguments> T ask(Query query, Arguments... arguments) {
  T answer{};
  size_t size = 0;
  EXPECT_OK(query(arguments..., sizeof answer, &answer, &size));
  EXPECT_EQ(sizeof answer, size);
  return answer;
}

template <class Query, class... Arguments>
std::string ask_text(Query query, Arguments... arguments) {
  auto text = ask_all<char>(query, arguments...);
  return text.empty() ? "(no terminator)" : std::string(text.begin(), text.end() - 1);
}

class OpenCL : public testing::Test {
protected:
  static constexpr const char *COPY = "kernel void copy(global const int *from, global int *to) {"
                                      "  to[get_global_id(0)] = from[get_global_id(0)];"
                                      "}";

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_int code = CL_SUCCESS;

  void SetUp() override {
    ASSERT_EQ(CL_SUCCESS, clGetPlatformIDs(1, &platform, nullptr));
    ASSERT_EQ("Ursa", ask_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME));
    ASSERT_EQ(CL_SUCCESS, clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    context = new_context();
    queue = new_queue(0);
  }

  // In the order of making, so that every test also releases parents before their children.
  void TearDown() override {
    for (auto &release : releases)
      EXPECT_OK(release());
  }

  template <class Handle> Handle keep(Handle handle, cl_int (*release)(Handle)) {
    EXPECT_NE(nullptr, handle) << "the code is " << code;
    releases.push_back([=] { return release(handle); });
    return handle;
  }
  cl_context keep(cl_context handle) { return keep(handle, clReleaseContext); }
  cl_command_queue keep(cl_command_queue handle) { return keep(handle, clReleaseCommandQueue); }
  cl_mem keep(cl_mem handle) { return keep(handle, clReleaseMemObject); }
  cl_sampler keep(cl_sampler handle) { return keep(handle, clReleaseSampler); }
  cl_program keep(cl_program handle) { return keep(handle, clReleaseProgram); }
  cl_kernel keep(cl_kernel handle) { return keep(handle, clReleaseKernel); }
  cl_event keep(cl_event handle) { return keep(handle, clReleaseEvent); }

  template <class Function> Function *extension(const char *name) {
    void *address = clGetExtensionFunctionAddressForPlatform(platform, name);
    EXPECT_NE(nullptr, address) << name;
    return reinterpret_cast<Function *>(address);
  }

  cl_context new_context() {
    return keep(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
  }

  cl_command_queue new_queue(cl_command_queue_properties flags) {
    return keep(clCreateCommandQueue(context, device, flags, &code));
  }

  cl_event user_event() { return keep(clCreateUserEvent(context, &code)); }

  cl_mem buffer_of(Ints values, cl_mem_flags flags = 0) {
    return keep(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, values.size() * 4,
                               values.data(), &code));
  }

  Ints contents(cl_mem buffer) {
    size_t size = ask<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    Ints values(size / 4);
    EXPECT_OK(
        clEnqueueReadBuffer(queue, buffer, true, 0, size, values.data(), 0, nullptr, nullptr));
    return values;
  }

  cl_program from_source(const char *source) {
    return keep(clCreateProgramWithSource(context, 1, &source, nullptr, &code));
  }

  static Bytes scale_module() {
    std::ifstream file(SCALE_SPV, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  cl_program from_spirv() {
    Bytes module = scale_module();
    return keep(clCreateProgramWithIL(context, module.data(), module.size(), &code));
  }

  Bytes binary_of(cl_program program) {
    Bytes binary(ask<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    unsigned char *start = binary.data();
    EXPECT_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
    return binary;
  }

  cl_program from_binary(const Bytes &binary) {
    size_t size = binary.size();
    const unsigned char *start = binary.data();
    cl_int status = -1;
    auto program =
        keep(clCreateProgramWithBinary(context, 1, &device, &size, &start, &status, &code));
    EXPECT_OK(status);
    return program;
  }

  std::string log_of(cl_program program) {
    return ask_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  }

  static cl_int try_build(cl_program program, const char *options = nullptr) {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
  }

  cl_program built(cl_program program, const char *options = nullptr) {
    EXPECT_OK(try_build(program, options)) << log_of(program);
    return program;
  }

  cl_kernel only_kernel(cl_program program) {
    cl_kernel kernel = nullptr;
    code = clCreateKernelsInProgram(program, 1, &kernel, nullptr);
    return keep(kernel);
  }

  cl_kernel kernel_of(const char *source, const char *options = nullptr) {
    return only_kernel(built(from_source(source), options));
  }

  template <class... Values> static void set(cl_kernel kernel, Values... values) {
    cl_uint index = 0;
    for (cl_int result : {clSetKernelArg(kernel, index++, sizeof values, &values)...})
      EXPECT_OK(result);
  }

  cl_int launch(cl_kernel kernel, size_t global, size_t local = 0) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, local ? &local : nullptr, 0,
                                  nullptr, nullptr);
  }

  // What a kernel whose first argument is a buffer makes of `values`, with a work-item for each.
  Ints applied(cl_kernel kernel, const Ints &values, size_t local = 0) {
    cl_mem buffer = buffer_of(values);
    set(kernel, buffer);
    EXPECT_OK(launch(kernel, values.size(), local));
    return contents(buffer);
  }

  static cl_int status_of(cl_event event) {
    return ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  static std::string cause(cl_int result) {
    const char *text = ursaGetLastError(result);
    return text ? text : "(the last failure had another code)";
  }

private:
  std::vector<std::function<cl_int()>> releases;
};
