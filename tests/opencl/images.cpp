// Images and samplers.
#include "fixture.hpp"

class Images : public OpenCL {
protected:
  cl_image_format format = {CL_R, CL_SIGNED_INT32};
  static constexpr size_t corner[3] = {0, 0, 0};

  cl_mem create(cl_image_desc shape, cl_mem_flags flags = 0, void *host = nullptr) {
    return clCreateImage(context, flags, &format, &shape, host, &code);
  }

  Ints pixels(cl_mem image, std::vector<size_t> region) {
    Ints values(region[0] * region[1] * region[2]);
    EXPECT_OK(clEnqueueReadImage(queue, image, true, corner, region.data(), 0, 0, values.data(), 0,
                                 nullptr, nullptr));
    return values;
  }
};

TEST_F(Images, BadDescriptionsAreRefused) {
  EXPECT_REFUSED(CL_INVALID_IMAGE_SIZE, create({CL_MEM_OBJECT_IMAGE2D, 4, 0}));
  EXPECT_REFUSED(CL_INVALID_IMAGE_DESCRIPTOR, create({CL_MEM_OBJECT_BUFFER, 4}));
  EXPECT_REFUSED(CL_INVALID_IMAGE_DESCRIPTOR, create({CL_MEM_OBJECT_IMAGE1D_BUFFER, 4}));
  EXPECT_REFUSED(CL_INVALID_IMAGE_DESCRIPTOR, create({CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 32}));
  format = {CL_RGB, CL_FLOAT};
  EXPECT_REFUSED(CL_IMAGE_FORMAT_NOT_SUPPORTED, create({CL_MEM_OBJECT_IMAGE1D, 4}));
  format = {1, 2};
  EXPECT_REFUSED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, create({CL_MEM_OBJECT_IMAGE1D, 4}));
}

TEST_F(Images, EveryListedFormatCanBeMade) {
  cl_image_format formats[256];
  cl_uint count = 0;
  EXPECT_OK(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE3D, 256, formats, &count));
  EXPECT_GT(count, 11u);
  for (cl_uint index = 0; index < count; index++)
    keep(clCreateImage3D(context, 0, &formats[index], 2, 2, 2, 0, 0, nullptr, &code));
}

TEST_F(Images, HostDataKeepsItsPitch) {
  Ints padded = {1, 2, -1, 3, 4, -1};
  cl_mem image =
      keep(clCreateImage2D(context, CL_MEM_USE_HOST_PTR, &format, 2, 2, 12, padded.data(), &code));
  EXPECT_EQ((Ints{1, 2, 3, 4}), pixels(image, {2, 2, 1}));
  const size_t last[] = {1, 1, 0}, one[] = {1, 1, 1};
  size_t pitch = 0;
  EXPECT_EQ(&padded[4], clEnqueueMapImage(queue, image, true, CL_MAP_READ, last, one, &pitch,
                                          nullptr, 0, nullptr, nullptr, &code));
  EXPECT_EQ(12u, pitch);
  EXPECT_OK(clEnqueueUnmapMemObject(queue, image, &padded[4], 0, nullptr, nullptr));
}

TEST_F(Images, RegionsMoveBetweenImagesAndBuffers) {
  cl_mem layers = keep(create({CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 2}));
  cl_mem flat = keep(create({CL_MEM_OBJECT_IMAGE2D, 2, 2}));
  cl_mem buffer = buffer_of({0, 1, 2, 3, 4});
  const size_t all[] = {2, 2, 1}, column[] = {1, 2, 1}, right[] = {1, 0, 0};
  const cl_int nine[4] = {9};
  EXPECT_OK(clEnqueueCopyBufferToImage(queue, buffer, layers, 4, corner, all, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueFillImage(queue, flat, nine, corner, all, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyImage(queue, layers, flat, corner, right, column, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyImageToBuffer(queue, flat, buffer, corner, all, 0, 0, nullptr, nullptr));
  EXPECT_EQ((Ints{9, 1, 9, 3, 4}), contents(buffer));
  EXPECT_EQ(CL_INVALID_VALUE,
            clEnqueueFillImage(queue, flat, nine, right, all, 0, nullptr, nullptr));
  format.image_channel_data_type = CL_FLOAT;
  cl_mem unlike = keep(create({CL_MEM_OBJECT_IMAGE2D, 2, 2}));
  EXPECT_EQ(CL_IMAGE_FORMAT_MISMATCH,
            clEnqueueCopyImage(queue, flat, unlike, corner, corner, all, 0, nullptr, nullptr));
}

TEST_F(Images, AnImageOverABufferSharesItsBytes) {
  cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 2};
  shape.buffer = buffer_of({5, 6});
  cl_mem image = keep(create(shape));
  EXPECT_EQ(shape.buffer, ask<cl_mem>(clGetImageInfo, image, CL_IMAGE_BUFFER));
  EXPECT_EQ((Ints{5, 6}), pixels(image, {2, 1, 1}));
  shape.image_width = 3;
  EXPECT_REFUSED(CL_INVALID_IMAGE_SIZE, create(shape));
}

TEST_F(Images, AKernelSamplesOneAndWritesAnother) {
  cl_kernel kernel = kernel_of(R"(
      kernel void shift(read_only image1d_t from, sampler_t how, write_only image1d_t to) {
        int x = get_global_id(0);
        write_imagei(to, x, read_imagei(from, how, x + 1));
      })");
  Ints values = {1, 2, 3};
  cl_mem from = keep(
      create({CL_MEM_OBJECT_IMAGE1D, 3}, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.data()));
  cl_mem to = keep(create({CL_MEM_OBJECT_IMAGE1D, 3}));
  set(kernel, from,
      keep(clCreateSampler(context, false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &code)),
      to);
  EXPECT_EQ(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 2, sizeof from, &from));
  EXPECT_EQ(CL_INVALID_SAMPLER, clSetKernelArg(kernel, 1, sizeof from, &from));
  EXPECT_EQ(CL_INVALID_SAMPLER, clSetKernelArg(kernel, 1, sizeof from, nullptr));
  EXPECT_OK(launch(kernel, 3));
  EXPECT_EQ((Ints{2, 3, 3}), pixels(to, {3, 1, 1}));
}

TEST_F(Images, ASamplerHasDefaultsForWhatIsNotGiven) {
  const cl_sampler_properties linear[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  cl_sampler sampler = keep(clCreateSamplerWithProperties(context, linear, &code));
  EXPECT_EQ(CL_FILTER_LINEAR, ask<cl_int>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE));
  EXPECT_EQ(CL_ADDRESS_CLAMP, ask<cl_int>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE));
  EXPECT_TRUE(ask<cl_bool>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS));
  EXPECT_REFUSED(CL_INVALID_VALUE, clCreateSampler(context, true, 0, CL_FILTER_LINEAR, &code));
}
