#include "world.hpp"

#include <unistd.h>

const cl_icd_dispatch &opencl() {
  static const cl_icd_dispatch *table = [] {
    ur_native_handle_t platform;
    OK(urPlatformGetNativeHandle(engine().platform, &platform));
    return *reinterpret_cast<cl_icd_dispatch **>(platform);
  }();
  return *table;
}

char *arena() {
  static void *memory;
  if (!memory)
    OK(urUSMHostAlloc(engine().context, nullptr, nullptr, ARENA_BYTES, &memory));
  return static_cast<char *>(memory);
}

template <class Handle, class Create, class... Leading>
Handle World::make(Create create, Leading... leading) {
  Handle made;
  require(create(leading..., &made) == UR_RESULT_SUCCESS, "cannot make", typeid(Handle).name());
  return add(made);
}

template <class Native, class Get, class... Leading>
void World::add_native(Get get, Leading... leading) {
  ur_native_handle_t native;
  OK(get(leading..., &native));
  add(reinterpret_cast<Native>(native));
}

World::World() {
  const ur_device_handle_t device = add(engine().device);
  ur_adapter_handle_t adapter;
  OK(urAdapterGet(1, &adapter, nullptr));
  add(adapter);
  add_native<cl_platform_id>(urPlatformGetNativeHandle, add(engine().platform));
  add_native<cl_device_id>(urDeviceGetNativeHandle, device);
  ur_context_handle_t context = nullptr;
  ur_queue_handle_t queue = nullptr;
  for (ur_queue_flags_t flags : {0, UR_QUEUE_FLAG_PROFILING_ENABLE + 0}) {
    const ur_queue_properties_t properties{UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, nullptr, flags};
    context = make<ur_context_handle_t>(urContextCreate, 1, &device, nullptr);
    queue = make<ur_queue_handle_t>(urQueueCreate, context, device, &properties);
    add_native<cl_context>(urContextGetNativeHandle, context);
    add_native<cl_command_queue>(urQueueGetNativeHandle, queue, nullptr);
  }
  add_native<cl_event>(urEventGetNativeHandle,
                       make<ur_event_handle_t>(urEnqueueEventsWait, queue, 0, nullptr));
  add_memory(context);

  const ur_exp_command_buffer_desc_t updatable{UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC, nullptr,
                                               true, false, false};
  const ur_kernel_handle_t kernel = add_kernels(context);
  for (bool is_finalized : {true, false}) {
    const auto commands =
        make<ur_exp_command_buffer_handle_t>(urCommandBufferCreateExp, context, device, &updatable);
    const size_t size = 4, offset = 0;
    ur_event_handle_t signal;
    make<ur_exp_command_buffer_command_handle_t>(
        urCommandBufferAppendKernelLaunchExp, commands, kernel, 1, &offset, &size, nullptr, 0,
        nullptr, 0, nullptr, 0, nullptr, nullptr, &signal);
    add(signal);
    if (is_finalized)
      OK(urCommandBufferFinalizeExp(commands));
  }
  const auto native_context = static_cast<cl_context>(seen[typeid(cl_context)].back());
  user_events.push_back(add(opencl().clCreateUserEvent(native_context, nullptr)));
  make<ur_loader_config_handle_t>(urLoaderConfigCreate);
}

void World::add_memory(ur_context_handle_t context) {
  const ur_device_handle_t device = engine().device;
  const ur_image_format_t format{UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_UNORM_INT8};
  const ur_image_desc_t image{
      UR_STRUCTURE_TYPE_IMAGE_DESC, nullptr, UR_MEM_TYPE_IMAGE2D, 16, 16, 1, 1, 0, 0, 0, 0};
  for (auto memory : {make<ur_mem_handle_t>(urMemImageCreate, context, 0, &format, &image, nullptr),
                      make<ur_mem_handle_t>(urMemBufferCreate, context, 0, 4096, nullptr)})
    add_native<cl_mem>(urMemGetNativeHandle, memory, device);
  ur_sampler_desc_t sampler{};
  sampler.stype = UR_STRUCTURE_TYPE_SAMPLER_DESC;
  add_native<cl_sampler>(urSamplerGetNativeHandle,
                         make<ur_sampler_handle_t>(urSamplerCreate, context, &sampler));
  ur_usm_pool_desc_t pool{UR_STRUCTURE_TYPE_USM_POOL_DESC, nullptr, 0};
  make<ur_usm_pool_handle_t>(urUSMPoolCreate, context, &pool);
  make<void *>(urUSMHostAlloc, context, nullptr, nullptr, 4096);
  const size_t pages = 16 * getpagesize();
  make<ur_physical_mem_handle_t>(urPhysicalMemCreate, context, device, pages, nullptr);
  virtual_sizes.insert(pages);
  make<void *>(urVirtualMemReserve, context, nullptr, pages);
}

ur_program_handle_t World::add_program(ur_context_handle_t context) {
  const auto &module = engine().module;
  const auto program = make<ur_program_handle_t>(urProgramCreateWithIL, context, module.data(),
                                                 module.size(), nullptr);
  OK(urProgramBuild(context, program, nullptr));
  add_native<cl_program>(urProgramGetNativeHandle, program);
  return program;
}

ur_kernel_handle_t World::add_kernels(ur_context_handle_t context) {
  const ur_program_handle_t program = add_program(context);
  size_t size;
  OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARY_SIZES, sizeof size, &size, nullptr));
  binary.resize(size);
  uint8_t *start = binary.data();
  OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof start, &start, nullptr));
  ur_kernel_handle_t kernel = nullptr;
  for (const char *name : {"image", "bare", "memory"}) {
    kernel = make<ur_kernel_handle_t>(urKernelCreate, program, name);
    add_native<cl_kernel>(urKernelGetNativeHandle, kernel);
  }
  const uint32_t count = 1;
  OK(urKernelSetArgPointer(kernel, 0, nullptr, arena()));
  OK(urKernelSetArgLocal(kernel, 1, 64, nullptr));
  OK(urKernelSetArgValue(kernel, 2, sizeof count, nullptr, &count));
  // OpenCL builds no program that has kernels.
  add_program(context);
  return kernel;
}

void World::end_user_events(cl_int status) {
  for (; !user_events.empty(); user_events.pop_back())
    opencl().clSetUserEventStatus(user_events.back(), status);
}

template <class Handle, class Release> void World::release_all(Release release) {
  // The root device takes any number of releases.
  constexpr int MOST_REFERENCES = 100;
  for (void *handle : seen[typeid(Handle)])
    for (int count = 0; count < MOST_REFERENCES && release(static_cast<Handle>(handle)) == 0;)
      ++count;
}

World::~World() {
  const cl_icd_dispatch &cl = opencl();
  end_user_events(CL_COMPLETE);
  for (void *queue : seen[typeid(ur_queue_handle_t)])
    urQueueFinish(static_cast<ur_queue_handle_t>(queue));
  for (void *queue : seen[typeid(cl_command_queue)])
    cl.clFinish(static_cast<cl_command_queue>(queue));
  for (void *address : seen[typeid(void *)])
    for (size_t size : virtual_sizes)
      urVirtualMemFree(engine().context, address, size);
  release_all<ur_exp_command_buffer_handle_t>(urCommandBufferReleaseExp);
  release_all<ur_event_handle_t>(urEventRelease);
  release_all<ur_kernel_handle_t>(urKernelRelease);
  release_all<ur_program_handle_t>(urProgramRelease);
  release_all<ur_sampler_handle_t>(urSamplerRelease);
  release_all<ur_mem_handle_t>(urMemRelease);
  release_all<ur_physical_mem_handle_t>(urPhysicalMemRelease);
  release_all<ur_usm_pool_handle_t>(urUSMPoolRelease);
  release_all<ur_queue_handle_t>(urQueueRelease);
  release_all<ur_context_handle_t>(urContextRelease);
  release_all<ur_device_handle_t>(urDeviceRelease);
  release_all<ur_loader_config_handle_t>(urLoaderConfigRelease);
  release_all<cl_event>(cl.clReleaseEvent);
  release_all<cl_kernel>(cl.clReleaseKernel);
  release_all<cl_program>(cl.clReleaseProgram);
  release_all<cl_sampler>(cl.clReleaseSampler);
  release_all<cl_mem>(cl.clReleaseMemObject);
  release_all<cl_command_queue>(cl.clReleaseCommandQueue);
  release_all<cl_context>(cl.clReleaseContext);
  release_all<cl_device_id>(cl.clReleaseDevice);
}
