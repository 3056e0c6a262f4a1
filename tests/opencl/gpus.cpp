// The devices of `ursa run --devices 2`.
#include "fixture.hpp"

class Gpus : public OpenCL {
protected:
  cl_device_id gpus[2] = {};

  void SetUp() override {
    cl_uint count = 0;
    ASSERT_EQ(CL_SUCCESS, clGetPlatformIDs(1, &platform, nullptr));
    ASSERT_EQ(CL_SUCCESS, clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 2, gpus, &count));
    ASSERT_EQ(2u, count);
    context = keep(clCreateContextFromType(nullptr, CL_DEVICE_TYPE_GPU, nullptr, nullptr, &code));
    use(0);
  }

  void use(int gpu) {
    device = gpus[gpu];
    queue = new_queue(0);
  }
};

TEST_F(Gpus, AreTheOnlyDevicesAndCanBeToldApart) {
  cl_uint count = 0;
  EXPECT_EQ(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, nullptr, &count));
  EXPECT_OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 0, nullptr, &count));
  EXPECT_EQ(1u, count);
  EXPECT_EQ(2u, ask<cl_uint>(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES));
  EXPECT_EQ("Ursa GPU", ask_text(clGetDeviceInfo, gpus[1], CL_DEVICE_NAME));
  EXPECT_NE(ask_all<char>(clGetDeviceInfo, gpus[0], CL_DEVICE_UUID_KHR),
            ask_all<char>(clGetDeviceInfo, gpus[1], CL_DEVICE_UUID_KHR));
  EXPECT_FALSE(ask<cl_bitfield>(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) &
               CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
}

TEST_F(Gpus, ASubGroupHas32Items) {
  cl_kernel kernel = kernel_of("kernel void sum(global int *v) {"
                               "  v[get_global_id(0)] = sub_group_reduce_add(v[get_global_id(0)]);"
                               "}",
                               "-cl-std=CL3.0");
  EXPECT_EQ(Ints(64, 32), applied(kernel, Ints(64, 1), 64));
}

TEST_F(Gpus, LaunchesKeepToAGpusLimits) {
  cl_kernel kernel = kernel_of("kernel void k(local int *scratch) { scratch[0] = 1; }");
  EXPECT_OK(clSetKernelArg(kernel, 0, 64 << 10, nullptr));
  EXPECT_OK(launch(kernel, 2048, 1024));
  EXPECT_NE(CL_SUCCESS, launch(kernel, 2048, 2048));
  EXPECT_OK(clSetKernelArg(kernel, 0, 65 << 10, nullptr));
  EXPECT_EQ(CL_OUT_OF_RESOURCES, launch(kernel, 1, 1));
}

TEST_F(Gpus, ShareBuffersButNotProgramVariables) {
  cl_kernel kernel = kernel_of("global int launches;"
                               "kernel void count(global int *v) { *v = *v * 10 + ++launches; }",
                               "-cl-std=CL3.0");
  cl_mem digits = buffer_of({0});
  set(kernel, digits);
  for (int gpu : {0, 0, 1, 0, 1}) {
    use(gpu);
    EXPECT_OK(launch(kernel, 1));
    EXPECT_OK(clFinish(queue));
  }
  EXPECT_EQ(Ints{12132}, contents(digits));
}
