// Buffers, images and samplers.

#include "../fixture.hpp"

namespace test {

using Buffer = Fixture;

TEST_F(Buffer, FlagsAndTheHostPointerMustAgree) {
  uint32_t word = 5;
  ur_buffer_properties_t host{UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, nullptr, &word};
  ur_mem_handle_t buffer;
  FAILS(INVALID_HOST_PTR,
        urMemBufferCreate(context, UR_MEM_FLAG_USE_HOST_POINTER, 4, nullptr, &buffer));
  FAILS(INVALID_HOST_PTR, urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, 4, &host, &buffer));
  FAILS(INVALID_BUFFER_SIZE, urMemBufferCreate(context, 0, 0, nullptr, &buffer));
  FAILS(INVALID_BUFFER_SIZE, urMemBufferCreate(context, 0, SIZE_MAX, nullptr, &buffer));
  FAILS(INVALID_ENUMERATION, urMemBufferCreate(context, 1 << 10, 4, nullptr, &buffer));
  OK(urMemBufferCreate(context, UR_MEM_FLAG_USE_HOST_POINTER, 4, &host, &buffer));
  CHECK(read(own(buffer, urMemRelease)) == Words{5});
  OK(urMemRetain(own(buffer, urMemRelease)));
  CHECK(query<uint32_t>(urMemGetInfo, buffer, UR_MEM_INFO_REFERENCE_COUNT) == 2);
}

TEST_F(Buffer, WritesFillsAndCopiesStayInBounds) {
  ur_mem_handle_t source = make_buffer(counting(4)), target = make_buffer(Words(6));
  const uint32_t seven = 7, pair[2] = {8, 9};
  OK(urEnqueueMemBufferWrite(queue, target, true, 4, 4, &seven, 0, nullptr, nullptr));
  OK(urEnqueueMemBufferFill(queue, target, pair, 8, 16, 8, 0, nullptr, nullptr));
  OK(urEnqueueMemBufferCopy(queue, source, target, 8, 8, 8, 0, nullptr, nullptr));
  FAILS(INVALID_SIZE,
        urEnqueueMemBufferWrite(queue, target, true, 24, 4, &seven, 0, nullptr, nullptr));
  FAILS(INVALID_SIZE,
        urEnqueueMemBufferCopy(queue, source, target, SIZE_MAX, 0, 2, 0, nullptr, nullptr));
  FAILS(INVALID_SIZE, urEnqueueMemBufferFill(queue, target, pair, 3, 0, 6, 0, nullptr, nullptr));
  FAILS(INVALID_SIZE, urEnqueueMemBufferFill(queue, target, pair, 8, 4, 8, 0, nullptr, nullptr));
  CHECK(read(target) == Words{0, 7, 2, 3, 8, 9});
}

TEST_F(Buffer, RectanglesFollowTheirPitches) {
  ur_mem_handle_t grid = make_buffer(counting(16)), copy = make_buffer(Words(6));
  const ur_rect_region_t square{8, 2, 1};
  Words corner(4);
  OK(urEnqueueMemBufferReadRect(queue, grid, true, {8, 2, 0}, {}, square, 16, 0, 0, 0,
                                corner.data(), 0, nullptr, nullptr));
  CHECK(corner == Words{10, 11, 14, 15});
  OK(urEnqueueMemBufferWriteRect(queue, grid, true, {}, {}, square, 16, 64, 8, 16, corner.data(), 0,
                                 nullptr, nullptr));
  OK(urEnqueueMemBufferCopyRect(queue, grid, copy, {}, {4, 0, 0}, square, 16, 0, 12, 0, 0, nullptr,
                                nullptr));
  CHECK(read(copy) == Words{0, 10, 11, 0, 14, 15});
  FAILS(INVALID_SIZE, urEnqueueMemBufferReadRect(queue, grid, true, {0, 3, 0}, {}, square, 16, 0, 0,
                                                 0, corner.data(), 0, nullptr, nullptr));
  FAILS(INVALID_SIZE, urEnqueueMemBufferReadRect(queue, grid, true, {}, {}, square, 4, 0, 0, 0,
                                                 corner.data(), 0, nullptr, nullptr));
  FAILS(INVALID_SIZE, urEnqueueMemBufferReadRect(queue, grid, true, {}, {}, square, 16, 40, 0, 0,
                                                 corner.data(), 0, nullptr, nullptr));
  FAILS(OVERLAPPING_REGIONS, urEnqueueMemBufferCopyRect(queue, grid, grid, {}, {4, 0, 0}, square,
                                                        16, 0, 16, 0, 0, nullptr, nullptr));
}

TEST_F(Buffer, AMappedSubBufferIsAWindowOnItsParent) {
  ur_mem_handle_t whole = make_buffer(counting(4)), part;
  ur_buffer_region_t inside{UR_STRUCTURE_TYPE_BUFFER_REGION, nullptr, 4, 8},
      beyond{{}, nullptr, 12, 8};
  FAILS(INVALID_BUFFER_SIZE,
        urMemBufferPartition(whole, 0, UR_BUFFER_CREATE_TYPE_REGION, &beyond, &part));
  OK(urMemBufferPartition(whole, 0, UR_BUFFER_CREATE_TYPE_REGION, &inside, &part));
  void *mapped;
  OK(urEnqueueMemBufferMap(queue, own(part, urMemRelease), true, UR_MAP_FLAG_WRITE, 4, 4, 0,
                           nullptr, nullptr, &mapped));
  *static_cast<uint32_t *>(mapped) += 40;
  OK(urEnqueueMemUnmap(queue, part, mapped, 0, nullptr, nullptr));
  FAILS(INVALID_VALUE, urEnqueueMemUnmap(queue, part, mapped, 0, nullptr, nullptr));
  CHECK(read(whole) == Words{0, 1, 42, 3});
}

struct Image : Fixture {
  ur_image_format_t format{UR_IMAGE_CHANNEL_ORDER_R, UR_IMAGE_CHANNEL_TYPE_FLOAT};
  ur_image_desc_t shape{UR_STRUCTURE_TYPE_IMAGE_DESC, nullptr, UR_MEM_TYPE_IMAGE2D, 2, 2};
  using Pixels = std::array<float, 4>;

  ur_mem_handle_t make_image(Pixels pixels) {
    ur_mem_handle_t made;
    OK(urMemImageCreate(context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, &format, &shape,
                        pixels.data(), &made));
    return own(made, urMemRelease);
  }

  Pixels pixels(ur_mem_handle_t image) {
    Pixels all{};
    OK(urEnqueueMemImageRead(queue, image, true, {}, {2, 2, 1}, 0, 0, all.data(), 0, nullptr,
                             nullptr));
    return all;
  }

  ur_sampler_handle_t make_sampler(ur_sampler_addressing_mode_t addressing,
                                   ur_sampler_filter_mode_t filter) {
    ur_sampler_desc_t description{UR_STRUCTURE_TYPE_SAMPLER_DESC, nullptr, true, addressing,
                                  filter};
    ur_sampler_handle_t made;
    OK(urSamplerCreate(context, &description, &made));
    return own(made, urSamplerRelease);
  }

  float sample(ur_sampler_handle_t sampler, std::array<float, 2> at) {
    ur_kernel_handle_t kernel = make_kernel(build("images"), "sample");
    ur_mem_handle_t target = make_image({});
    OK(urKernelSetArgMemObj(kernel, 0, nullptr, make_image({10, 20, 30, 40})));
    OK(urKernelSetArgSampler(kernel, 1, nullptr, sampler));
    OK(urKernelSetArgValue(kernel, 2, sizeof at, nullptr, &at));
    OK(urKernelSetArgMemObj(kernel, 3, nullptr, target));
    OK(launch(kernel, 1));
    return pixels(target)[0];
  }
};

TEST_F(Image, RegionsAreWrittenCopiedAndRead) {
  ur_mem_handle_t source = make_image({1, 2, 3, 4}), target = make_image({});
  float nine = 9;
  OK(urEnqueueMemImageWrite(queue, source, true, {1, 1, 0}, {1, 1, 1}, 0, 0, &nine, 0, nullptr,
                            nullptr));
  OK(urEnqueueMemImageCopy(queue, source, target, {1, 0, 0}, {}, {1, 2, 1}, 0, nullptr, nullptr));
  CHECK(pixels(target) == Pixels{2, 0, 9, 0});
  FAILS(INVALID_SIZE, urEnqueueMemImageCopy(queue, source, target, {1, 0, 0}, {}, {2, 1, 1}, 0,
                                            nullptr, nullptr));
  FAILS(INVALID_MEM_OBJECT,
        urEnqueueMemBufferRead(queue, source, true, 0, 4, &nine, 0, nullptr, nullptr));
}

TEST_F(Image, EveryFormatThatItTakesIsReportedBack) {
  int taken = 0;
  for (int order = 0; order <= UR_IMAGE_CHANNEL_ORDER_SRGBA; ++order)
    for (int type = 0; type <= UR_IMAGE_CHANNEL_TYPE_FLOAT; ++type) {
      format = {ur_image_channel_order_t(order), ur_image_channel_type_t(type)};
      ur_mem_handle_t image;
      if (ur_result_t result = urMemImageCreate(context, 0, &format, &shape, nullptr, &image)) {
        FAILS(UNSUPPORTED_IMAGE_FORMAT, result);
        continue;
      }
      auto reported = query<ur_image_format_t>(urMemImageGetInfo, own(image, urMemRelease),
                                               UR_IMAGE_INFO_FORMAT);
      CHECK(reported.channelOrder == order && reported.channelType == type);
      if (order == UR_IMAGE_CHANNEL_ORDER_SRGBA)
        CHECK(query<ur_bool_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_IMAGE_SRGB));
      ++taken;
    }
  CHECK(taken >= 87);
}

TEST_F(Image, MalformedShapesAreRefused) {
  ur_mem_handle_t image;
  ur_image_desc_t empty = shape, pitched = shape, mipmapped = shape;
  empty.width = 0, pitched.rowPitch = 64, mipmapped.numMipLevel = 2;
  FAILS(INVALID_IMAGE_SIZE, urMemImageCreate(context, 0, &format, &empty, nullptr, &image));
  FAILS(INVALID_IMAGE_FORMAT_DESCRIPTOR,
        urMemImageCreate(context, 0, &format, &pitched, nullptr, &image));
  FAILS(INVALID_IMAGE_FORMAT_DESCRIPTOR,
        urMemImageCreate(context, 0, &format, &mipmapped, nullptr, &image));
}

TEST_F(Image, KernelsFilterAndWrapAsTheSamplerSays) {
  ur_sampler_handle_t linear =
      make_sampler(UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE, UR_SAMPLER_FILTER_MODE_LINEAR);
  ur_sampler_handle_t repeat =
      make_sampler(UR_SAMPLER_ADDRESSING_MODE_REPEAT, UR_SAMPLER_FILTER_MODE_NEAREST);
  CHECK(sample(linear, {0.5f, 0.5f}) == 25);
  CHECK(sample(repeat, {1.25f, 1.75f}) == 30);
  CHECK(query<ur_sampler_addressing_mode_t>(urSamplerGetInfo, repeat,
                                            UR_SAMPLER_INFO_ADDRESSING_MODE) ==
        UR_SAMPLER_ADDRESSING_MODE_REPEAT);
  CHECK(query<ur_sampler_filter_mode_t>(urSamplerGetInfo, linear, UR_SAMPLER_INFO_FILTER_MODE) ==
        UR_SAMPLER_FILTER_MODE_LINEAR);
  OK(urSamplerRetain(own(linear, urSamplerRelease)));
  CHECK(query<uint32_t>(urSamplerGetInfo, linear, UR_SAMPLER_INFO_REFERENCE_COUNT) == 2);
}

} // namespace test
