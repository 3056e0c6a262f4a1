// Kernels: their arguments, their queries and their launches.
#include "fixture.hpp"

#include <array>

class Kernels : public OpenCL {
protected:
  static constexpr const char *REVERSE = R"(
      kernel __attribute__((reqd_work_group_size(4, 1, 1)))
      void reverse(global int *restrict data, local int *staging, int bias) {
        size_t item = get_local_id(0);
        staging[item] = data[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = staging[3 - item] + bias;
      })";

  cl_kernel reverse(cl_int bias) {
    cl_kernel kernel = kernel_of(REVERSE, "-cl-kernel-arg-info");
    EXPECT_OK(clSetKernelArg(kernel, 1, 16, nullptr));
    EXPECT_OK(clSetKernelArg(kernel, 2, sizeof bias, &bias));
    return kernel;
  }
};

TEST_F(Kernels, ARefusedArgumentLeavesTheOldOne) {
  cl_kernel kernel = reverse(10);
  const cl_long wide = 1;
  EXPECT_EQ(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 3, 4, &wide));
  EXPECT_EQ(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 0, 4, &wide));
  EXPECT_EQ(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, 8, &wide));
  EXPECT_EQ(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 1, 8, &wide));
  EXPECT_EQ(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, 0, nullptr));
  EXPECT_EQ(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 2, 4, nullptr));
  EXPECT_EQ(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 2, 8, &wide));
  EXPECT_EQ("clSetKernelArg: argument 2 of kernel reverse takes 4 bytes, got 8",
            cause(CL_INVALID_ARG_SIZE));
  EXPECT_EQ(CL_INVALID_KERNEL_ARGS, launch(kernel, 4, 4));
  EXPECT_EQ((Ints{14, 13, 12, 11}), applied(kernel, {1, 2, 3, 4}, 4));
}

TEST_F(Kernels, ACloneHasArgumentsOfItsOwn) {
  cl_kernel kernel = reverse(10), clone = keep(clCloneKernel(kernel, &code));
  const cl_int other = 20;
  EXPECT_OK(clSetKernelArg(kernel, 2, sizeof other, &other));
  EXPECT_EQ(Ints(4, 10), applied(clone, Ints(4)));
  EXPECT_EQ(Ints(4, 20), applied(kernel, Ints(4)));
}

TEST_F(Kernels, DescribesItselfAndItsArguments) {
  cl_kernel kernel = reverse(0);
  EXPECT_EQ("reqd_work_group_size(4,1,1)", ask_text(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES));
  EXPECT_EQ(
      (std::vector<size_t>{4, 1, 1}),
      ask_all<size_t>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE));
  EXPECT_EQ(16u,
            ask<cl_ulong>(clGetKernelWorkGroupInfo, kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE));
  EXPECT_EQ("staging", ask_text(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME));
  EXPECT_EQ("int*", ask_text(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_TYPE_NAME));
  EXPECT_EQ(CL_KERNEL_ARG_ADDRESS_LOCAL,
            ask<cl_int>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER));
  EXPECT_EQ(CL_KERNEL_ARG_TYPE_RESTRICT,
            ask<cl_long>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER));
}

TEST_F(Kernels, DeclarationsNeedTheBuildOption) {
  EXPECT_EQ(CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            clGetKernelArgInfo(kernel_of(COPY), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr));
}

TEST_F(Kernels, BadRangesAreRefusedAndEmptyOnesDoNothing) {
  cl_kernel kernel = only_kernel(built(from_spirv()));
  cl_mem buffer = buffer_of({1, 1, 1});
  set(kernel, buffer);
  const size_t two = 2, far = SIZE_MAX, one = 1;
  auto enqueue = [&](cl_uint dims, const size_t *offset, const size_t *global) {
    return clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, nullptr, 0, nullptr,
                                  nullptr);
  };
  EXPECT_EQ(CL_INVALID_WORK_DIMENSION, enqueue(4, nullptr, &two));
  EXPECT_EQ(CL_INVALID_GLOBAL_OFFSET, enqueue(1, &far, &two));
  EXPECT_EQ(CL_INVALID_WORK_GROUP_SIZE, launch(only_kernel(built(from_source("kernel void k() {}"))), 3, 2));
  EXPECT_OK(launch(kernel, 0));
  EXPECT_OK(enqueue(1, nullptr, nullptr));
  EXPECT_OK(enqueue(1, &two, &one));
  EXPECT_OK(clEnqueueTask(queue, kernel, 0, nullptr, nullptr));
  EXPECT_EQ((Ints{2, 1, 2}), contents(buffer));
}

TEST_F(Kernels, SubGroupsAreAsTheQueriesSay) {
  cl_kernel kernel = kernel_of("kernel void count(global int *x) {"
                               "  x[get_global_id(0)] = sub_group_reduce_add(1);"
                               "}",
                               "-cl-std=CL3.0");
  auto query = [&](cl_kernel_sub_group_info name, size_t input) {
    return ask<size_t>(clGetKernelSubGroupInfo, kernel, device, name, sizeof input, &input);
  };
  size_t lanes = query(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 64);
  EXPECT_EQ(2u, query(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, lanes + 1));
  EXPECT_EQ(3 * lanes, query(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3));
  EXPECT_EQ(0u, query(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, SIZE_MAX));
  Ints sizes(lanes, lanes);
  sizes.push_back(1);
  EXPECT_EQ(sizes, applied(kernel, Ints(lanes + 1), lanes + 1));
}

TEST_F(Kernels, HalvesDoublesAndLongAtomicsWork) {
  cl_kernel kernel = kernel_of(R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
      kernel void sum(global long *total) {
        half rounded = 2049 + get_global_id(0) % 1;
        atom_add(total, (long)(0x1p32 + rounded));
      })");
  EXPECT_EQ((Ints{4096, 2}), applied(kernel, {0, 0}));
}

TEST_F(Kernels, VectorsNeedNoAlignmentOfTheHostsMemory) {
  // Recursion takes a kernel to the reference executor.
  cl_program program = built(from_source(R"(
      kernel void plain(global int16 *x) { x[get_global_id(0)] *= 2; }
      typedef struct { int16 low, high; } Pair;
      void visit(global Pair *pairs, int count) {
        if (count > 1) visit(pairs + 1, count - 1), pairs[0] = pairs[1];
        else pairs->low *= 2, pairs->high *= 2;
      }
      kernel void recursive(global Pair *x) { if (!get_global_id(0)) visit(x, get_global_size(0) / 2); })"));
  alignas(64) std::array<cl_int, 129> host;
  cl_mem buffer = keep(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 512, &host[1], &code));
  for (auto name : {"plain", "recursive"}) {
    host.fill(1);
    cl_kernel kernel = keep(clCreateKernel(program, name, &code));
    set(kernel, buffer);
    EXPECT_OK(launch(kernel, 8));
    EXPECT_EQ(Ints(128, 2), contents(buffer)) << name;
  }
}

// The maths library would give wrong answers, not zeros, in the CPU's flushing mode.
TEST_F(Kernels, SubnormalsAreKeptEvenWhereTheyMayBeFlushed) {
  auto source = "kernel void exponent(global int *x) { *x = ilogb(as_float(*x)); }";
  EXPECT_EQ(Ints{-140}, applied(kernel_of(source, "-cl-denorms-are-zero"), {1 << 9}));
}

TEST_F(Kernels, ExpectationsAndAssumptionsChangeNothing) {
  cl_kernel kernel = kernel_of(R"(
      kernel void halve(global int *x) {
        int value = x[get_global_id(0)];
        __builtin_assume(value >= 0);
        if (__builtin_expect(value > 2, 0)) x[get_global_id(0)] = value / 2 * cl_khr_expect_assume;
      })");
  EXPECT_EQ((Ints{2, 4}), applied(kernel, {2, 9}));
}

TEST_F(Kernels, ANativeKernelGetsACopyOfItsArgumentsWithAddresses) {
  struct Arguments {
    cl_int value;
    void *target;
  };
  cl_mem buffer = buffer_of({0});
  Arguments arguments = {7, buffer};
  const void *place = &arguments.target;
  cl_event gate = user_event();
  auto assign = [](void *block) {
    auto *given = static_cast<Arguments *>(block);
    *static_cast<cl_int *>(given->target) = given->value;
  };
  auto enqueue = [&](size_t size) {
    return clEnqueueNativeKernel(queue, assign, &arguments, size, 1, &buffer, &place, 1, &gate,
                                 nullptr);
  };
  EXPECT_EQ(CL_INVALID_VALUE, enqueue(sizeof arguments - 1));
  EXPECT_OK(enqueue(sizeof arguments));
  arguments.value = 8;
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(Ints{7}, contents(buffer));
}
