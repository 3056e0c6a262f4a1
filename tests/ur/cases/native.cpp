// Native handles, as far as this API sees them. The OpenCL tests use them as OpenCL objects.

#include "../fixture.hpp"

namespace test {

struct Native : Fixture {
  template <class Getter, class... Leading>
  ur_native_handle_t native(Getter &get, Leading... leading) {
    ur_native_handle_t handle = 0;
    OK(get(leading..., &handle));
    return handle;
  }
};

TEST_F(Native, ThePlatformAndTheDeviceComeBackAsThemselves) {
  ur_platform_handle_t same_platform;
  ur_device_handle_t same_device;
  OK(urPlatformCreateWithNativeHandle(native(urPlatformGetNativeHandle, platform), adapter, nullptr,
                                      &same_platform));
  OK(urDeviceCreateWithNativeHandle(native(urDeviceGetNativeHandle, device), adapter, nullptr,
                                    &same_device));
  CHECK(same_platform == platform && same_device == device);
}

TEST_F(Native, ObjectsMadeFromHandlesRunAKernel) {
  ur_program_handle_t program = build("arithmetic");
  ur_kernel_handle_t kernel = make_kernel(program, "scale");
  ur_mem_handle_t original = make_buffer({21}), buffer;
  ur_context_handle_t twin;
  OK(urContextCreateWithNativeHandle(native(urContextGetNativeHandle, context), adapter, 1, &device,
                                     nullptr, &twin));
  own(twin, urContextRelease);
  OK(urQueueCreateWithNativeHandle(native(urQueueGetNativeHandle, queue, nullptr), twin, device,
                                   nullptr, &queue));
  own(queue, urQueueRelease);
  OK(urProgramCreateWithNativeHandle(native(urProgramGetNativeHandle, program), twin, nullptr,
                                     &program));
  OK(urKernelCreateWithNativeHandle(native(urKernelGetNativeHandle, kernel), twin,
                                    own(program, urProgramRelease), nullptr, &kernel));
  OK(urMemBufferCreateWithNativeHandle(native(urMemGetNativeHandle, original, device), twin,
                                       nullptr, &buffer));
  const uint32_t factor = 2;
  OK(urKernelSetArgMemObj(own(kernel, urKernelRelease), 0, nullptr, own(buffer, urMemRelease)));
  OK(urKernelSetArgValue(kernel, 1, sizeof factor, nullptr, &factor));
  OK(launch(kernel, 1));
  ur_event_handle_t done, same;
  OK(urEnqueueEventsWait(queue, 0, nullptr, &done));
  OK(urEventCreateWithNativeHandle(native(urEventGetNativeHandle, own(done, urEventRelease)), twin,
                                   nullptr, &same));
  OK(urEventWait(1, &same));
  own(same, urEventRelease);
  auto its_queue = query<ur_queue_handle_t>(urEventGetInfo, same, UR_EVENT_INFO_COMMAND_QUEUE);
  CHECK(native(urQueueGetNativeHandle, its_queue, nullptr) ==
        native(urQueueGetNativeHandle, queue, nullptr));
  CHECK(read(original) == Words{42});
}

TEST_F(Native, ImagesAndSamplersKeepTheirDescriptions) {
  ur_image_format_t format{UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_UNORM_INT8};
  ur_image_desc_t shape{UR_STRUCTURE_TYPE_IMAGE_DESC, nullptr, UR_MEM_TYPE_IMAGE1D, 5};
  ur_mem_handle_t image;
  OK(urMemImageCreate(context, 0, &format, &shape, nullptr, &image));
  OK(urMemImageCreateWithNativeHandle(
      native(urMemGetNativeHandle, own(image, urMemRelease), device), context, &format, &shape,
      nullptr, &image));
  CHECK(query<size_t>(urMemImageGetInfo, own(image, urMemRelease), UR_IMAGE_INFO_WIDTH) == 5);
  ur_sampler_desc_t description{UR_STRUCTURE_TYPE_SAMPLER_DESC, nullptr, true};
  ur_sampler_handle_t sampler;
  OK(urSamplerCreate(context, &description, &sampler));
  OK(urSamplerCreateWithNativeHandle(
      native(urSamplerGetNativeHandle, own(sampler, urSamplerRelease)), context, nullptr,
      &sampler));
  CHECK(query<ur_bool_t>(urSamplerGetInfo, own(sampler, urSamplerRelease),
                         UR_SAMPLER_INFO_NORMALIZED_COORDS));
}

} // namespace test
