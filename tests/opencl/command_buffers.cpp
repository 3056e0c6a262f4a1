// cl_khr_command_buffer.
#include "fixture.hpp"

class CommandBuffers : public OpenCL {
protected:
  using Sizes = const size_t *;
  using Points = std::vector<cl_sync_point_khr>;

  cl_command_buffer_khr commands = nullptr;
  // What the next command waits for, and the sync point of the last.
  Points waits;
  cl_sync_point_khr point = 0;

  void SetUp() override {
    OpenCL::SetUp();
    commands = keep(create(nullptr), EXTENSION(clReleaseCommandBufferKHR));
  }

  cl_command_buffer_khr create(const cl_properties *properties) {
    return EXTENSION(clCreateCommandBufferKHR)(1, &queue, properties, &code);
  }

  // The types come from the arguments, since older headers declare another revision's.
  template <class... Own> cl_int record(const char *name, Own... own) {
    using Call = cl_int(void *, void *, void *, Own..., cl_uint, const void *, void *, void *);
    return extension<Call>(name)(commands, nullptr, nullptr, own..., waits.size(),
                                 waits.empty() ? nullptr : waits.data(), &point, nullptr);
  }

  cl_int record_launch(cl_kernel kernel, size_t global) {
    return record("clCommandNDRangeKernelKHR", kernel, cl_uint(1), Sizes(), &global, Sizes());
  }

  cl_int finalise() { return EXTENSION(clFinalizeCommandBufferKHR)(commands); }

  cl_int submit(cl_command_queue on = nullptr, cl_event gate = nullptr, cl_event *done = nullptr) {
    return EXTENSION(clEnqueueCommandBufferKHR)(on != nullptr, on ? &on : nullptr, commands,
                                                gate != nullptr, gate ? &gate : nullptr, done);
  }

  cl_kernel adder() {
    return kernel_of("kernel void add(global int *to, int n) { to[get_global_id(0)] += n; }");
  }
};

TEST_F(CommandBuffers, EachSubmissionRunsLaunchesWithTheArgumentsThatTheyWereRecordedWith) {
  cl_kernel kernel = adder();
  cl_mem sums = buffer_of({0, 0});
  set(kernel, sums, 1);
  EXPECT_OK(record_launch(kernel, 2));
  set(kernel, sums, 10);
  EXPECT_OK(record_launch(kernel, 1));
  set(kernel, sums, 100);
  EXPECT_OK(finalise());
  EXPECT_EQ((Ints{0, 0}), contents(sums));
  for (int round = 0; round < 3; round++)
    EXPECT_OK(submit());
  EXPECT_EQ((Ints{33, 3}), contents(sums));
}

TEST_F(CommandBuffers, EveryKindOfTransferIsRecorded) {
  cl_image_format format = {CL_R, CL_SIGNED_INT32};
  auto new_image = [&] { return keep(clCreateImage2D(context, 0, &format, 2, 1, 0, nullptr, &code)); };
  cl_mem first = buffer_of({1, 2}), second = buffer_of(Ints(6)), a = new_image(), b = new_image();
  const size_t start[] = {0, 0, 0}, next[] = {1, 0, 0}, one[] = {1, 1, 1}, two[] = {2, 1, 1};
  const size_t fifth[] = {16, 0, 0}, word[] = {4, 1, 1}, zero = 0, four = 4;
  const cl_int colour[] = {7, 0, 0, 0};
  cl_int host[2] = {};
  EXPECT_OK(record("clCommandCopyBufferToImageKHR", first, a, zero, start, two));
  EXPECT_OK(record("clCommandFillImageKHR", b, colour, start, two));
  EXPECT_OK(record("clCommandBarrierWithWaitListKHR"));
  EXPECT_OK(record("clCommandCopyImageKHR", a, b, next, start, one));
  EXPECT_OK(record("clCommandCopyImageToBufferKHR", b, second, start, two, zero));
  EXPECT_OK(record("clCommandCopyBufferKHR", first, second, four, 2 * four, four));
  EXPECT_OK(record("clCommandFillBufferKHR", second, colour, four, 3 * four, four));
  EXPECT_OK(record("clCommandCopyBufferRectKHR", first, second, start, fifth, word, zero, zero, zero,
                   zero));
  EXPECT_OK(record("clCommandSVMMemFillKHR", host, colour, four, four));
  EXPECT_OK(record("clCommandSVMMemcpyKHR", host + 1, host, four));
  EXPECT_OK(finalise());
  EXPECT_OK(submit());
  EXPECT_EQ((Ints{2, 7, 2, 7, 1, 0}), contents(second));
  EXPECT_EQ((Ints{7, 7}), Ints(host, host + 2));
}

TEST_F(CommandBuffers, ASubmissionIsOneCommandWithOneEvent) {
  cl_kernel kernel = adder();
  cl_mem sums = buffer_of({0});
  set(kernel, sums, 1);
  EXPECT_OK(record_launch(kernel, 1));
  waits = {point};
  EXPECT_OK(record_launch(kernel, 1));
  EXPECT_OK(finalise());
  auto other = new_queue(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = user_event(), done = nullptr;
  EXPECT_OK(submit(other, gate, &done));
  keep(done);
  EXPECT_EQ(Ints{0}, contents(sums));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clWaitForEvents(1, &done));
  EXPECT_EQ(Ints{2}, contents(sums));
  EXPECT_EQ(CL_COMMAND_COMMAND_BUFFER_KHR, ask<int>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE));
  EXPECT_EQ(other, ask<cl_command_queue>(clGetEventInfo, done, CL_EVENT_COMMAND_QUEUE));
  auto time = [&](cl_uint name) { return ask<cl_ulong>(clGetEventProfilingInfo, done, name); };
  EXPECT_LE(time(CL_PROFILING_COMMAND_QUEUED), time(CL_PROFILING_COMMAND_START));
  EXPECT_LT(time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END));
}

TEST_F(CommandBuffers, ItRecordsUntilItIsFinalisedAndThenRuns) {
  auto state = [&] {
    return ask<int>(EXTENSION(clGetCommandBufferInfoKHR), commands, CL_COMMAND_BUFFER_STATE_KHR);
  };
  EXPECT_EQ(CL_COMMAND_BUFFER_STATE_RECORDING_KHR, state());
  EXPECT_EQ(CL_INVALID_OPERATION, submit());
  EXPECT_OK(finalise());
  EXPECT_EQ(CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR, state());
  EXPECT_EQ(CL_INVALID_OPERATION, finalise());
  EXPECT_EQ(CL_INVALID_OPERATION, record("clCommandBarrierWithWaitListKHR"));
  EXPECT_OK(submit());
}

TEST_F(CommandBuffers, MistakesAreRefused) {
  EXPECT_EQ(CL_INVALID_KERNEL_ARGS, record_launch(adder(), 1));
  EXPECT_HOLDS(cause(CL_INVALID_KERNEL_ARGS), "clCommandNDRangeKernelKHR");
  waits = {0};
  EXPECT_EQ(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, record("clCommandBarrierWithWaitListKHR"));
  cl_properties is_mutable[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
  EXPECT_REFUSED(CL_INVALID_PROPERTY, create(is_mutable));
  EXPECT_OK(finalise());
  context = new_context();
  EXPECT_EQ(CL_INVALID_CONTEXT, submit(new_queue(0)));
  commands = reinterpret_cast<cl_command_buffer_khr>(queue);
  EXPECT_EQ(CL_INVALID_COMMAND_BUFFER_KHR, submit());
}
