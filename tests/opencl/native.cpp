// Native handles: the same objects through the Unified Runtime and through OpenCL.
#include "fixture.hpp"

#define EXPECT_UR(call) EXPECT_EQ(UR_RESULT_SUCCESS, call)

class NativeHandles : public OpenCL {
protected:
  ur_adapter_handle_t adapter = nullptr;
  ur_platform_handle_t ur_platform = nullptr;
  ur_device_handle_t ur_device = nullptr;
  ur_context_handle_t ur_context = nullptr;

  void SetUp() override {
    OpenCL::SetUp();
    EXPECT_UR(urLoaderInit(0, nullptr));
    EXPECT_UR(urAdapterGet(1, &adapter, nullptr));
    EXPECT_UR(urPlatformGet(adapter, 1, &ur_platform, nullptr));
    EXPECT_UR(urDeviceGet(ur_platform, UR_DEVICE_TYPE_ALL, 1, &ur_device, nullptr));
    ur_context = adopt<ur_context_handle_t>(urContextCreateWithNativeHandle, context, adapter, 1,
                                            &ur_device, nullptr);
  }

  void TearDown() override {
    EXPECT_UR(urContextRelease(ur_context));
    EXPECT_UR(urAdapterRelease(adapter));
    EXPECT_UR(urLoaderTearDown());
    OpenCL::TearDown();
  }

  template <class Native, class Get, class... Arguments>
  static Native native(Get get, Arguments... arguments) {
    ur_native_handle_t handle = 0;
    EXPECT_UR(get(arguments..., &handle));
    return reinterpret_cast<Native>(handle);
  }

  template <class Handle, class Create, class... Arguments>
  static Handle adopt(Create create, void *native, Arguments... arguments) {
    Handle handle = nullptr;
    EXPECT_UR(create(reinterpret_cast<ur_native_handle_t>(native), arguments..., &handle));
    return handle;
  }

  static cl_uint references(cl_mem buffer) {
    return ask<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
  }
};

TEST_F(NativeHandles, ThePlatformAndDeviceAreTheSameBothWays) {
  EXPECT_EQ(platform, native<cl_platform_id>(urPlatformGetNativeHandle, ur_platform));
  EXPECT_EQ(device, native<cl_device_id>(urDeviceGetNativeHandle, ur_device));
  EXPECT_EQ(context, native<cl_context>(urContextGetNativeHandle, ur_context));
  EXPECT_EQ(ur_platform, adopt<ur_platform_handle_t>(urPlatformCreateWithNativeHandle, platform,
                                                     adapter, nullptr));
  EXPECT_EQ(ur_device,
            adopt<ur_device_handle_t>(urDeviceCreateWithNativeHandle, device, adapter, nullptr));
}

// Those that kernels see nothing of, and that the Unified Runtime has its own calls for.
static const std::string API_EXTENSIONS =
    "cl_intel_device_attribute_query cl_intel_unified_shared_memory cl_khr_command_buffer "
    "cl_khr_device_uuid cl_khr_icd cl_khr_suggested_local_work_size";

TEST_F(NativeHandles, BothApisReportTheSameLimits) {
  const std::pair<cl_device_info, ur_device_info_t> queries[] = {
#define SAME(name) {CL_DEVICE_##name, UR_DEVICE_INFO_##name}
      SAME(MAX_WORK_GROUP_SIZE),      SAME(MAX_WORK_ITEM_SIZES),   SAME(MAX_NUM_SUB_GROUPS),
      SAME(LOCAL_MEM_SIZE),           SAME(MAX_PARAMETER_SIZE),    SAME(PRINTF_BUFFER_SIZE),
      SAME(MAX_CONSTANT_BUFFER_SIZE), SAME(MAX_CONSTANT_ARGS),     SAME(MAX_SAMPLERS),
      SAME(IMAGE2D_MAX_WIDTH),        SAME(IMAGE3D_MAX_DEPTH),     SAME(IMAGE_MAX_ARRAY_SIZE),
      SAME(IMAGE_MAX_BUFFER_SIZE),    SAME(MEM_BASE_ADDR_ALIGN),   SAME(MAX_MEM_ALLOC_SIZE),
      SAME(IL_VERSION),               SAME(VERSION),               SAME(NAME),
#undef SAME
  };
  auto ask_ur = [&](auto... arguments) -> cl_int { return urDeviceGetInfo(ur_device, arguments...); };
  for (auto [of_opencl, of_ur] : queries)
    EXPECT_EQ(ask_all<char>(clGetDeviceInfo, device, of_opencl), ask_all<char>(ask_ur, of_ur))
        << of_ur;
  auto sizes = ask_all<uint32_t>(ask_ur, UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL);
  EXPECT_EQ(std::vector<size_t>(sizes.begin(), sizes.end()),
            ask_all<size_t>(clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL));
  EXPECT_EQ(ask_text(ask_ur, UR_DEVICE_INFO_EXTENSIONS) + " " + API_EXTENSIONS,
            ask_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
}

TEST_F(NativeHandles, SourceSeesAMacroForWhatIsReportedAndForNothingElse) {
  std::string source = COPY;
  auto insist = [&](const std::string &name, bool is_defined) {
    source += (is_defined ? "\n#ifndef " : "\n#ifdef ") + name + "\n#error " + name + "\n#endif";
  };
  for (cl_device_info list : {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES})
    for (auto &entry : ask_all<cl_name_version>(clGetDeviceInfo, device, list)) {
      std::string name = entry.name;
      insist(name, API_EXTENSIONS.find(name) == name.npos && name != "cl_khr_il_program" &&
                       name.find("_spirv_") == name.npos);
    }
  const std::pair<const char *, cl_device_info> flags[] = {
      {"__IMAGE_SUPPORT__", CL_DEVICE_IMAGE_SUPPORT},
      {"__opencl_c_generic_address_space", CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT},
      {"__opencl_c_pipes", CL_DEVICE_PIPE_SUPPORT},
  };
  for (auto [name, query] : flags)
    insist(name, ask<cl_bool>(clGetDeviceInfo, device, query));
  for (auto name : {"cl_khr_mipmap_image", "cl_khr_gl_msaa_sharing", "__opencl_c_device_enqueue"})
    insist(name, false);
  built(from_source(source.c_str()), "-cl-std=CL3.0");
}

TEST_F(NativeHandles, ASubDeviceComesBackAsItself) {
  const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  cl_device_id part = nullptr;
  EXPECT_OK(clCreateSubDevices(device, one, 1, &part, nullptr));
  auto ur_part = adopt<ur_device_handle_t>(urDeviceCreateWithNativeHandle,
                                           keep(part, clReleaseDevice), adapter, nullptr);
  EXPECT_EQ(part, native<cl_device_id>(urDeviceGetNativeHandle, ur_part));
  EXPECT_UR(urDeviceRelease(ur_part));
}

TEST_F(NativeHandles, ANativeHandleLivesWithItsObjectUnlessRetained) {
  for (bool retained : {false, true}) {
    ur_mem_handle_t ur_buffer = nullptr;
    EXPECT_UR(urMemBufferCreate(ur_context, UR_MEM_FLAG_READ_WRITE, 4, nullptr, &ur_buffer));
    auto buffer = native<cl_mem>(urMemGetNativeHandle, ur_buffer, ur_device);
    EXPECT_EQ(buffer, native<cl_mem>(urMemGetNativeHandle, ur_buffer, ur_device));
    EXPECT_EQ(1u, references(buffer));
    EXPECT_EQ(context, ask<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT));
    if (retained)
      clRetainMemObject(buffer);
    EXPECT_UR(urMemRelease(ur_buffer));
    EXPECT_EQ(retained ? CL_SUCCESS : CL_INVALID_MEM_OBJECT, clReleaseMemObject(buffer));
  }
}

TEST_F(NativeHandles, ASubBufferKnowsItsParentAndTheHostsMemory) {
  char host[64];
  ur_buffer_properties_t properties = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, nullptr, host};
  ur_buffer_region_t region = {UR_STRUCTURE_TYPE_BUFFER_REGION, nullptr, 8, 8};
  ur_mem_handle_t whole = nullptr, part = nullptr;
  EXPECT_UR(urMemBufferCreate(ur_context, UR_MEM_FLAG_USE_HOST_POINTER, 64, &properties, &whole));
  EXPECT_UR(urMemBufferPartition(whole, 0, UR_BUFFER_CREATE_TYPE_REGION, &region, &part));
  auto child = native<cl_mem>(urMemGetNativeHandle, part, ur_device);
  EXPECT_EQ(host + 8, ask<void *>(clGetMemObjectInfo, child, CL_MEM_HOST_PTR));
  EXPECT_EQ(native<cl_mem>(urMemGetNativeHandle, whole, ur_device),
            ask<cl_mem>(clGetMemObjectInfo, child, CL_MEM_ASSOCIATED_MEMOBJECT));
  EXPECT_UR(urMemRelease(whole));
  EXPECT_UR(urMemRelease(part));
}

TEST_F(NativeHandles, AMapThatFailsLeavesNoMapping) {
  cl_mem buffer = buffer_of({1});
  cl_event gate = user_event();
  EXPECT_OK(clSetUserEventStatus(gate, -1));
  auto ur_queue = adopt<ur_queue_handle_t>(urQueueCreateWithNativeHandle, queue, ur_context,
                                           ur_device, nullptr);
  auto ur_gate = adopt<ur_event_handle_t>(urEventCreateWithNativeHandle, gate, ur_context, nullptr);
  auto ur_buffer =
      adopt<ur_mem_handle_t>(urMemBufferCreateWithNativeHandle, buffer, ur_context, nullptr);
  void *mapping = nullptr;
  EXPECT_NE(UR_RESULT_SUCCESS, urEnqueueMemBufferMap(ur_queue, ur_buffer, true, UR_MAP_FLAG_READ, 0,
                                                     4, 1, &ur_gate, nullptr, &mapping));
  EXPECT_EQ(0u, ask<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT));
  for (auto result : {urMemRelease(ur_buffer), urEventRelease(ur_gate), urQueueRelease(ur_queue)})
    EXPECT_UR(result);
}

TEST_F(NativeHandles, APoolGetsItsBytesBackWhenAFreeIsEnqueued) {
  ur_usm_pool_limits_desc_t limits = {UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC, nullptr, 1000, 0};
  ur_usm_pool_desc_t description = {UR_STRUCTURE_TYPE_USM_POOL_DESC, &limits, 0};
  ur_usm_pool_handle_t pool = nullptr;
  EXPECT_UR(urUSMPoolCreateExp(ur_context, ur_device, &description, &pool));
  auto ur_queue = adopt<ur_queue_handle_t>(urQueueCreateWithNativeHandle, queue, ur_context,
                                           ur_device, nullptr);
  cl_event gate = user_event();
  EXPECT_OK(clEnqueueWaitForEvents(queue, 1, &gate));
  for (int round = 0; round < 2; round++) {
    void *block = nullptr;
    EXPECT_UR(urEnqueueUSMDeviceAllocExp(ur_queue, pool, 1000, nullptr, 0, nullptr, &block, nullptr));
    EXPECT_UR(urEnqueueUSMFreeExp(ur_queue, pool, block, 0, nullptr, nullptr));
  }
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_UR(urQueueRelease(ur_queue));
  EXPECT_UR(urUSMPoolDestroyExp(ur_context, ur_device, pool));
}

TEST_F(NativeHandles, AnObjectTakesOverAReferenceOnlyIfItOwnsTheHandle) {
  cl_mem buffer = buffer_of({1});
  EXPECT_OK(clRetainMemObject(buffer));
  for (bool owned : {false, true}) {
    ur_mem_native_properties_t properties = {UR_STRUCTURE_TYPE_MEM_NATIVE_PROPERTIES, nullptr,
                                             owned};
    auto ur_buffer =
        adopt<ur_mem_handle_t>(urMemBufferCreateWithNativeHandle, buffer, ur_context, &properties);
    EXPECT_EQ(2u, references(buffer));
    EXPECT_UR(urMemRelease(ur_buffer));
    EXPECT_EQ(owned ? 1u : 2u, references(buffer));
  }
}

TEST_F(NativeHandles, AnOpenCLKernelRunsOnAnAdoptedQueueInItsOrder) {
  cl_kernel kernel = only_kernel(built(from_spirv()));
  cl_mem buffer = buffer_of({1, 2});
  cl_event gate = user_event();
  auto ur_queue = adopt<ur_queue_handle_t>(urQueueCreateWithNativeHandle, queue, ur_context,
                                           ur_device, nullptr);
  auto ur_kernel = adopt<ur_kernel_handle_t>(urKernelCreateWithNativeHandle, kernel, ur_context,
                                             nullptr, nullptr);
  auto ur_gate = adopt<ur_event_handle_t>(urEventCreateWithNativeHandle, gate, ur_context, nullptr);
  const size_t offset = 0, size = 2;
  // A refused rebuild leaves the two sharing their arguments.
  ur_specialization_constant_info_t unknown = {99, sizeof size, &size};
  EXPECT_NE(UR_RESULT_SUCCESS, urKernelSetSpecializationConstants(ur_kernel, 1, &unknown));
  set(kernel, buffer);
  ur_event_handle_t ur_done = nullptr;
  EXPECT_UR(urEnqueueKernelLaunch(ur_queue, ur_kernel, 1, &offset, &size, nullptr, 0, nullptr, 1,
                                  &ur_gate, &ur_done));
  auto done = native<cl_event>(urEventGetNativeHandle, ur_done);
  EXPECT_EQ(queue, ask<cl_command_queue>(clGetEventInfo, done, CL_EVENT_COMMAND_QUEUE));
  EXPECT_EQ(CL_COMMAND_NDRANGE_KERNEL, ask<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE));
  EXPECT_GT(status_of(done), CL_RUNNING);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ((Ints{2, 4}), contents(buffer));
  for (auto result : {urEventRelease(ur_done), urEventRelease(ur_gate), urKernelRelease(ur_kernel),
                      urQueueRelease(ur_queue)})
    EXPECT_UR(result);
}

TEST_F(NativeHandles, OpenCLRunsAKernelThatTheOtherApiBuilt) {
  Bytes module = scale_module();
  ur_program_handle_t ur_program = nullptr;
  ur_kernel_handle_t ur_kernel = nullptr;
  EXPECT_UR(urProgramCreateWithIL(ur_context, module.data(), module.size(), nullptr, &ur_program));
  EXPECT_UR(urProgramBuild(ur_context, ur_program, nullptr));
  EXPECT_UR(urKernelCreate(ur_program, "scale", &ur_kernel));
  auto kernel = native<cl_kernel>(urKernelGetNativeHandle, ur_kernel);
  EXPECT_EQ(native<cl_program>(urProgramGetNativeHandle, ur_program),
            ask<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM));
  EXPECT_EQ(Ints{6}, applied(kernel, {3}));
  EXPECT_UR(urKernelRelease(ur_kernel));
  EXPECT_UR(urProgramRelease(ur_program));
}

TEST_F(NativeHandles, BothApisLoadOneBinary) {
  Bytes binary = binary_of(built(from_spirv()));
  const uint8_t *start = binary.data();
  size_t size = binary.size();
  ur_program_handle_t ur_program = nullptr;
  EXPECT_UR(
      urProgramCreateWithBinary(ur_context, 1, &ur_device, &size, &start, nullptr, &ur_program));
  EXPECT_UR(urProgramBuild(ur_context, ur_program, nullptr));
  EXPECT_EQ(Ints{6},
            applied(only_kernel(native<cl_program>(urProgramGetNativeHandle, ur_program)), {3}));
  EXPECT_UR(urProgramRelease(ur_program));
}

TEST_F(NativeHandles, AForeignOrMistypedHandleIsRefused) {
  auto try_buffer = [&](void *handle) {
    ur_mem_handle_t made = nullptr;
    return urMemBufferCreateWithNativeHandle(reinterpret_cast<ur_native_handle_t>(handle),
                                             ur_context, nullptr, &made);
  };
  EXPECT_EQ(UR_RESULT_ERROR_INVALID_MEM_OBJECT, try_buffer(nullptr));
  EXPECT_EQ(UR_RESULT_ERROR_INVALID_MEM_OBJECT, try_buffer(queue));
  EXPECT_EQ(UR_RESULT_ERROR_INVALID_MEM_OBJECT, try_buffer(&code));
  context = new_context();
  EXPECT_EQ(UR_RESULT_ERROR_INVALID_CONTEXT, try_buffer(buffer_of({1})));
}
