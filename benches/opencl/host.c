// Usage: host KERNELS.cl RUNS
//
// Runs each kernel of the file so many times. A line of output has a kernel's name, its best time
// in milliseconds, and a digest of its result.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { N = 256, TILE = 16, MOST_KERNELS = 64 };

static cl_int status;
static cl_uint numbers[N * N];

static void require(int holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "%s failed, with status %d\n", what, status);
  exit(EXIT_FAILURE);
}
#define CHECK(call) require((status = (call)) == CL_SUCCESS, #call)

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static cl_program build(cl_context context, const char *path) {
  char *source = NULL, options[64];
  size_t capacity = 0;
  FILE *file = fopen(path, "r");
  require(file && getdelim(&source, &capacity, '\0', file) > 0, path);
  fclose(file);
  cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, &status);
  free(source);
  snprintf(options, sizeof options, "-DN=%d -DTILE=%d", N, TILE);
  CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  return program;
}

static cl_mem random_buffer(cl_context context) {
  for (int i = 0; i < N * N; ++i) numbers[i] = (cl_uint)mrand48();
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, &status);
  require(buffer != NULL, "clCreateBuffer");
  return buffer;
}

static void measure(cl_command_queue queue, cl_kernel kernel, const cl_mem buffers[3], int runs) {
  const size_t global[] = {N, N}, local[] = {TILE, TILE};
  const cl_uint zero = 0;
  double best = INFINITY;
  for (cl_uint i = 0; i < 3; ++i) CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  while (runs-- > 0) {
    CHECK(clEnqueueFillBuffer(queue, buffers[2], &zero, sizeof zero, 0, sizeof numbers, 0, NULL, NULL));
    CHECK(clFinish(queue));
    const double start = milliseconds();
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    CHECK(clFinish(queue));
    best = fmin(best, milliseconds() - start);
  }

  char name[64];
  cl_uint digest = 0;
  CHECK(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
  CHECK(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
  for (int i = 0; i < N * N; ++i) digest = digest * 31 + numbers[i];
  printf("%s %f %u\n", name, best, digest);
}

int main(int argc, char **argv) {
  require(argc == 3, "usage: host KERNELS.cl RUNS; that");
  cl_platform_id platform;
  cl_device_id device;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  require(queue != NULL, "clCreateCommandQueue");

  cl_mem buffers[3];
  cl_kernel kernels[MOST_KERNELS];
  cl_uint count;
  for (int i = 0; i < 3; ++i) buffers[i] = random_buffer(context);
  CHECK(clCreateKernelsInProgram(build(context, argv[1]), MOST_KERNELS, kernels, &count));
  for (cl_uint i = 0; i < count; ++i) measure(queue, kernels[i], buffers, atoi(argv[2]));
  return EXIT_SUCCESS;
}
