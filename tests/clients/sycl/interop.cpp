// SYCL and OpenCL on the same objects, through native handles.
#define CL_TARGET_OPENCL_VERSION 300
#include "cases.hpp"

#include <CL/cl.h>
#include <sycl/backend/opencl.hpp>

constexpr auto OPENCL = sycl::backend::opencl;
constexpr size_t COUNT = 1024;

void check(cl_int code) {
  if (code != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(code));
}

// A kernel that squares its index, built by OpenCL in the queue's context.
cl_kernel new_squares_kernel(sycl::queue &q) {
  const char *source = "kernel void squares(global int *out) {"
                       "  int i = get_global_id(0);"
                       "  out[i] = i * i;"
                       "}";
  cl_context context = sycl::get_native<OPENCL>(q.get_context());
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "squares", nullptr);
  check(clReleaseProgram(program));
  check(clReleaseContext(context));
  return kernel;
}

bool holds_squares(const int *values) {
  return every(COUNT, [&](size_t i) { return values[i] == int(i * i); });
}

bool opencl_kernel_on_native_queue(sycl::queue &q) {
  Shared<int> out(q, COUNT);
  cl_kernel kernel = new_squares_kernel(q);
  cl_command_queue native = sycl::get_native<OPENCL>(q);
  cl_event done = nullptr;
  check(clSetKernelArgSVMPointer(kernel, 0, out.p));
  check(clEnqueueNDRangeKernel(native, kernel, 1, nullptr, &COUNT, nullptr, 0, nullptr, &done));
  std::vector<int> copy(COUNT);
  q.copy(out.p, copy.data(), COUNT, sycl::make_event<OPENCL>({done}, q.get_context())).wait();
  check(clReleaseEvent(done));
  check(clReleaseKernel(kernel));
  check(clReleaseCommandQueue(native));
  return holds_squares(copy.data());
}

bool opencl_kernel_and_buffer_in_sycl(sycl::queue &q) {
  cl_kernel kernel = new_squares_kernel(q);
  cl_context context = sycl::get_native<OPENCL>(q.get_context());
  cl_mem memory = clCreateBuffer(context, 0, COUNT * sizeof(int), nullptr, nullptr);
  bool passes = false;
  {
    auto buffer = sycl::make_buffer<OPENCL, int>(memory, q.get_context());
    q.submit([&](sycl::handler &h) {
      h.set_args(sycl::accessor(buffer, h, sycl::write_only));
      h.parallel_for(sycl::range(COUNT), sycl::make_kernel<OPENCL>(kernel, q.get_context()));
    });
    passes = holds_squares(&sycl::host_accessor(buffer, sycl::read_only)[0]);
  }
  check(clReleaseMemObject(memory));
  check(clReleaseContext(context));
  check(clReleaseKernel(kernel));
  return passes;
}

bool opencl_context_and_queue_in_sycl(sycl::queue &q) {
  cl_device_id device = sycl::get_native<OPENCL>(q.get_device());
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue native = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  int value = 0;
  {
    auto adopted = sycl::make_queue<OPENCL>(native, sycl::make_context<OPENCL>(context));
    adopted.fill(&value, 7, 1);
    check(clFinish(native));
  }
  check(clReleaseCommandQueue(native));
  check(clReleaseContext(context));
  return value == 7 && sycl::make_device<OPENCL>(device) == q.get_device();
}

int main(int argc, char **argv) {
  return run_cases(argc, argv,
                   {CASE(opencl_kernel_on_native_queue), CASE(opencl_kernel_and_buffer_in_sycl),
                    CASE(opencl_context_and_queue_in_sycl)});
}
