// Usage: first_result_opencl PROGRAM.cl
//
// Builds the program and launches its `kernel void subject(global uint *out, image2d_t ones)`. The
// output has the milliseconds of the build, those from there to the result, and out[0].
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <err.h>
#include <stdio.h>
#include <time.h>

static cl_int status;
#define CHECK(call)                                                                                \
  if ((status = (call)) != CL_SUCCESS) errx(1, "%s gave %d", #call, status)
#define CREATE(result, call, ...) CHECK((result = call(__VA_ARGS__, &status), status))

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
  char *source = NULL;
  size_t capacity = 0, items = 64;
  FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
  if (!file || getdelim(&source, &capacity, '\0', file) < 0) errx(1, "give a program to read");

  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_mem out, ones;
  cl_program program;
  cl_kernel kernel;
  cl_uint result;
  const cl_image_format format = {CL_R, CL_FLOAT};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, 2, 2};
  float pixels[] = {1, 1, 1, 1};
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  CREATE(context, clCreateContext, NULL, 1, &device, NULL, NULL);
  CREATE(queue, clCreateCommandQueue, context, device, 0);
  CREATE(out, clCreateBuffer, context, 0, items * sizeof result, NULL);
  CREATE(ones, clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels);

  const double start = milliseconds();
  CREATE(program, clCreateProgramWithSource, context, 1, (const char **)&source, NULL);
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  const double built = milliseconds();
  CREATE(kernel, clCreateKernel, program, "subject");
  CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
  CHECK(clSetKernelArg(kernel, 1, sizeof ones, &ones));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
  printf("%f %f %u\n", built - start, milliseconds() - built, result);
}
