// The platform, devices, contexts, queues, and the validation of handles.
#include "fixture.hpp"

using Devices = OpenCL;
using Contexts = OpenCL;
using Handles = OpenCL;

TEST_F(Devices, IsAFullProfileCpuOfOpenCL3) {
  EXPECT_EQ("FULL_PROFILE", ask_text(clGetDeviceInfo, device, CL_DEVICE_PROFILE));
  EXPECT_HOLDS(ask_text(clGetDeviceInfo, device, CL_DEVICE_VERSION), "OpenCL 3.0 ");
  EXPECT_EQ(platform, ask<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM));
  for (auto name : {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_il_program", "cl_khr_int64_base_atomics"})
    EXPECT_HOLDS(ask_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), name);
}

TEST_F(Devices, OtherTypesAreNotFound) {
  cl_uint count = 7;
  EXPECT_EQ(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, nullptr, &count));
  EXPECT_EQ(0u, count);
  EXPECT_EQ(CL_INVALID_DEVICE_TYPE, clGetDeviceIDs(platform, 0, 0, nullptr, &count));
  EXPECT_EQ(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &device, nullptr));
}

TEST_F(Devices, AQueryRefusesAShortBufferAndAnUnknownName) {
  char byte = 'x';
  EXPECT_EQ(CL_INVALID_VALUE, clGetDeviceInfo(device, CL_DEVICE_NAME, 1, &byte, nullptr));
  EXPECT_EQ('x', byte);
  EXPECT_EQ(CL_INVALID_VALUE, clGetDeviceInfo(device, CL_PLATFORM_NAME, 0, nullptr, nullptr));
}

TEST_F(Devices, AbsentFeaturesAreReportedAndRefused) {
  EXPECT_FALSE(ask<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_PIPE_SUPPORT));
  EXPECT_REFUSED(CL_INVALID_OPERATION, clCreatePipe(context, 0, 4, 4, nullptr, &code));
  EXPECT_EQ(0u, ask<cl_bitfield>(clGetDeviceInfo, device, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES));
  auto on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  EXPECT_REFUSED(CL_INVALID_QUEUE_PROPERTIES,
                 clCreateCommandQueue(context, device, on_device, &code));
  EXPECT_REFUSED(CL_INVALID_OPERATION, clCreateFromGLBuffer(context, 0, 1, &code));
  EXPECT_EQ(CL_INVALID_OPERATION,
            clEnqueueAcquireGLObjects(queue, 0, nullptr, 0, nullptr, nullptr));
}

TEST_F(Devices, ASubDeviceKnowsItsOriginAndRunsKernels) {
  std::vector<cl_device_partition_property> halves = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  cl_device_id parts[2];
  EXPECT_EQ(CL_INVALID_VALUE, clCreateSubDevices(device, halves.data(), 1, parts, nullptr));
  ASSERT_EQ(CL_SUCCESS, clCreateSubDevices(device, halves.data(), 2, parts, nullptr));
  for (auto part : parts) {
    keep(part, clReleaseDevice);
    EXPECT_EQ(device, ask<cl_device_id>(clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE));
    EXPECT_EQ(1u, ask<cl_uint>(clGetDeviceInfo, part, CL_DEVICE_MAX_COMPUTE_UNITS));
    EXPECT_EQ(halves, ask_all<intptr_t>(clGetDeviceInfo, part, CL_DEVICE_PARTITION_TYPE));
  }
  device = parts[1];
  context = new_context();
  queue = new_queue(0);
  EXPECT_EQ((Ints{2, 4}), applied(only_kernel(built(from_spirv())), {1, 2}));
  EXPECT_REFUSED(CL_INVALID_DEVICE, clCreateCommandQueue(context, parts[0], 0, &code));
}

TEST_F(Devices, ExactlyTheListedAffinityDomainsPartitionIt) {
  const auto listed =
      ask<cl_device_affinity_domain>(clGetDeviceInfo, device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN);
  const auto kinds = ask_all<intptr_t>(clGetDeviceInfo, device, CL_DEVICE_PARTITION_PROPERTIES);
  EXPECT_EQ(listed != 0, kinds.back() == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
  const intptr_t next = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
  for (intptr_t flag = 1; flag <= 2 * next; flag *= 2) {
    std::vector<intptr_t> how = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, flag, 0};
    cl_device_id parts[2];
    ASSERT_EQ(listed & flag ? CL_SUCCESS : CL_INVALID_VALUE,
              clCreateSubDevices(device, how.data(), 2, parts, nullptr));
    if (!(listed & flag)) continue;
    if (flag == next) how[1] = listed & -listed;
    for (auto part : parts) {
      keep(part, clReleaseDevice);
      EXPECT_EQ(how, ask_all<intptr_t>(clGetDeviceInfo, part, CL_DEVICE_PARTITION_TYPE));
    }
  }
}

TEST_F(Devices, CountsMustFitTheComputeUnits) {
  for (cl_device_partition_property count : {3, -1}) {
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, count, 0, 0};
    EXPECT_EQ(CL_INVALID_DEVICE_PARTITION_COUNT,
              clCreateSubDevices(device, counts, 0, nullptr, nullptr));
  }
}

TEST_F(Devices, EqualPartsMustBeSmallerThanTheDevice) {
  auto split = [&](cl_device_partition_property units) {
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, units, 0};
    return clCreateSubDevices(device, equally, 0, nullptr, nullptr);
  };
  EXPECT_EQ(CL_DEVICE_PARTITION_FAILED, split(2));
  EXPECT_EQ(CL_INVALID_DEVICE_PARTITION_COUNT, split(3));
}

TEST_F(Contexts, PropertiesAreCheckedAndKeptAsGiven) {
  auto ours = reinterpret_cast<cl_context_properties>(platform);
  auto create = [&](std::vector<cl_context_properties> list) {
    return clCreateContext(list.data(), 1, &device, nullptr, nullptr, &code);
  };
  std::vector<cl_context_properties> list = {CL_CONTEXT_PLATFORM, ours, 0};
  EXPECT_EQ(list, ask_all<intptr_t>(clGetContextInfo, keep(create(list)), CL_CONTEXT_PROPERTIES));
  EXPECT_TRUE(ask_all<intptr_t>(clGetContextInfo, context, CL_CONTEXT_PROPERTIES).empty());
  EXPECT_REFUSED(CL_INVALID_PROPERTY,
                 create({CL_CONTEXT_PLATFORM, ours, CL_CONTEXT_PLATFORM, ours, 0}));
  EXPECT_REFUSED(CL_INVALID_PROPERTY, create({0x7777, 1, 0}));
}

TEST_F(Contexts, ItsCallbackHearsWhyACommandWasRefused) {
  std::string heard;
  auto listen = [](const char *text, const void *, size_t, void *out) {
    *static_cast<std::string *>(out) = text;
  };
  context = keep(clCreateContext(nullptr, 1, &device, listen, &heard, &code));
  EXPECT_EQ(CL_INVALID_VALUE, clEnqueueMarker(new_queue(0), nullptr));
  EXPECT_EQ("clEnqueueMarker: event is null", heard);
}

TEST_F(Contexts, LivesUntilItsLastObjectGoes) {
  static Ints calls;
  calls.clear();
  cl_context own = clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, &code);
  EXPECT_OK(
      clSetContextDestructorCallback(own, [](cl_context, void *) { calls.push_back(1); }, nullptr));
  EXPECT_OK(
      clSetContextDestructorCallback(own, [](cl_context, void *) { calls.push_back(2); }, nullptr));
  cl_mem buffer = clCreateBuffer(own, 0, 4, nullptr, &code);
  EXPECT_OK(clReleaseContext(own));
  EXPECT_EQ(own, ask<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT));
  EXPECT_EQ(1u, ask<cl_uint>(clGetContextInfo, own, CL_CONTEXT_NUM_DEVICES));
  EXPECT_TRUE(calls.empty());
  EXPECT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ((Ints{2, 1}), calls);
}

TEST_F(Contexts, ObjectsOfAnotherContextAreRefused) {
  cl_mem buffer = buffer_of({1});
  cl_event event = user_event();
  cl_kernel kernel = only_kernel(built(from_spirv()));
  context = new_context();
  queue = new_queue(0);
  EXPECT_EQ(CL_INVALID_CONTEXT,
            clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, nullptr, nullptr));
  EXPECT_EQ(CL_INVALID_CONTEXT, clEnqueueMarkerWithWaitList(queue, 1, &event, nullptr));
  EXPECT_EQ(CL_INVALID_CONTEXT, launch(kernel, 1));
}

TEST_F(Handles, AReleasedHandleIsRefused) {
  cl_mem buffer = clCreateBuffer(context, 0, 4, nullptr, &code);
  EXPECT_OK(clRetainMemObject(buffer));
  EXPECT_EQ(2u, ask<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT));
  EXPECT_OK(clReleaseMemObject(buffer));
  EXPECT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ(CL_INVALID_MEM_OBJECT, clReleaseMemObject(buffer));
  EXPECT_EQ(CL_INVALID_MEM_OBJECT, clRetainMemObject(buffer));
  EXPECT_HOLDS(cause(CL_INVALID_MEM_OBJECT), "not a live memory object");
}

TEST_F(Handles, AHandleOfAnotherTypeOrOfNoTypeIsRefused) {
  EXPECT_EQ(CL_INVALID_COMMAND_QUEUE, clFinish(reinterpret_cast<cl_command_queue>(context)));
  EXPECT_EQ(CL_INVALID_KERNEL, launch(reinterpret_cast<cl_kernel>(queue), 1));
  EXPECT_EQ(CL_INVALID_KERNEL, launch(reinterpret_cast<cl_kernel>(0x1234), 1));
}

TEST_F(Handles, TheRootDeviceIsNotCounted) {
  EXPECT_OK(clReleaseDevice(device));
  EXPECT_OK(clReleaseDevice(device));
  EXPECT_EQ(1u, ask<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_REFERENCE_COUNT));
}
