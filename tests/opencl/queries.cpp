// The extensions that answer questions: about the device, a launch, or a program's symbols.
#include "fixture.hpp"

#include <array>

using Queries = OpenCL;

TEST_F(Queries, ExtensionsOfTheApiGiveTheirVersions) {
  auto version_of = [&](std::string name) -> cl_version {
    for (auto &it :
         ask_all<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION))
      if (it.name == name)
        return it.version;
    return 0;
  };
  EXPECT_EQ(cl_version(CL_MAKE_VERSION(0, 9, 8)), version_of("cl_khr_command_buffer"));
  EXPECT_EQ(cl_version(CL_MAKE_VERSION(1, 2, 0)), version_of("cl_intel_unified_shared_memory"));
}

TEST_F(Queries, ASubDeviceHasItsOwnUuidAndSlices) {
  using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
  cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  cl_device_id parts[2];
  ASSERT_EQ(CL_SUCCESS, clCreateSubDevices(device, halves, 2, parts, nullptr));
  auto uuid = [](cl_device_id it, cl_uint name) { return ask<Uuid>(clGetDeviceInfo, it, name); };
  auto number = [](cl_device_id it, cl_uint name) { return ask<int>(clGetDeviceInfo, it, name); };
  EXPECT_NE(uuid(parts[0], CL_DEVICE_UUID_KHR), uuid(parts[1], CL_DEVICE_UUID_KHR));
  EXPECT_EQ(2, number(device, CL_DEVICE_NUM_SLICES_INTEL));
  EXPECT_EQ(CL_FALSE, number(device, CL_DEVICE_LUID_VALID_KHR));
  for (auto part : parts) {
    keep(part, clReleaseDevice);
    EXPECT_EQ(uuid(device, CL_DRIVER_UUID_KHR), uuid(part, CL_DRIVER_UUID_KHR));
    EXPECT_EQ(number(device, CL_DEVICE_ID_INTEL), number(part, CL_DEVICE_ID_INTEL));
    EXPECT_EQ(1, number(part, CL_DEVICE_NUM_SLICES_INTEL));
  }
}

TEST_F(Queries, TheSuggestedLocalSizeIsTheOneThatALaunchGets) {
  auto suggest = EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR);
  cl_kernel kernel =
      kernel_of("kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }");
  size_t global = 6000, local = 0, none = 0;
  EXPECT_EQ(CL_INVALID_KERNEL_ARGS, suggest(queue, kernel, 1, nullptr, &global, &local));
  Ints sizes = applied(kernel, Ints(global));
  EXPECT_OK(suggest(queue, kernel, 1, nullptr, &global, &local));
  EXPECT_EQ(Ints(global, local), sizes);
  EXPECT_EQ(CL_INVALID_GLOBAL_WORK_SIZE, suggest(queue, kernel, 1, nullptr, &none, &local));
  EXPECT_EQ(CL_INVALID_GLOBAL_WORK_SIZE, suggest(queue, kernel, 1, nullptr, nullptr, &local));
  EXPECT_EQ(CL_INVALID_WORK_DIMENSION, suggest(queue, kernel, 0, nullptr, &global, &local));
  EXPECT_EQ(CL_INVALID_VALUE, suggest(queue, kernel, 1, nullptr, &global, nullptr));
}

TEST_F(Queries, AProgramGivesTheAddressesOfItsSymbols) {
  auto variable = extension<cl_int(cl_device_id, cl_program, const char *, size_t *, void *)>(
      "clGetDeviceGlobalVariablePointerINTEL");
  auto function = extension<cl_int(cl_device_id, cl_program, const char *, cl_ulong *)>(
      "clGetDeviceFunctionPointerINTEL");
  cl_program program = from_source("global int table[2] = {3, 4};"
                                   "int second(void) { return table[1]; }"
                                   "kernel void k(global int *out) { *out = second(); }");
  cl_int *table = nullptr;
  size_t size = 0;
  cl_ulong address = 0;
  EXPECT_EQ(CL_INVALID_PROGRAM_EXECUTABLE, variable(device, program, "table", &size, &table));
  built(program, "-cl-std=CL3.0");
  ASSERT_EQ(CL_SUCCESS, variable(device, program, "table", &size, &table));
  EXPECT_EQ((Ints{3, 4}), Ints(table, table + size / 4));
  table[1] = 9;
  EXPECT_EQ(Ints{9}, applied(only_kernel(program), {0}));
  ASSERT_EQ(CL_SUCCESS, function(device, program, "second", &address));
  EXPECT_EQ(9, reinterpret_cast<int (*)()>(address)());
  EXPECT_EQ(CL_INVALID_ARG_VALUE, variable(device, program, "absent", &size, &table));
  EXPECT_EQ(CL_INVALID_ARG_VALUE, function(device, program, "absent", &address));
  EXPECT_EQ(CL_INVALID_VALUE, function(device, program, nullptr, &address));
}
