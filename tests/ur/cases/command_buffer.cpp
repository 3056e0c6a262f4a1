// Command buffers: recording, replay and update.

#include "../fixture.hpp"

// No sync points, no events and no outputs.
#define PLAIN 0, nullptr, 0, nullptr, nullptr, nullptr, nullptr

namespace test {

struct CommandBuffer : Fixture {
  ur_exp_command_buffer_handle_t commands;

  void SetUp() override {
    Fixture::SetUp();
    queue = make_queue(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    ur_exp_command_buffer_desc_t description{UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC, nullptr,
                                             true, true, false};
    OK(urCommandBufferCreateExp(context, device, &description, &commands));
    own(commands, urCommandBufferReleaseExp);
  }

  void replay() { OK(urEnqueueCommandBufferExp(queue, commands, 0, nullptr, nullptr)); }

  ur_exp_command_buffer_command_handle_t record(ur_kernel_handle_t kernel, size_t items,
                                                ur_kernel_handle_t alternative = nullptr) {
    ur_exp_command_buffer_command_handle_t command;
    OK(urCommandBufferAppendKernelLaunchExp(
        commands, kernel, 1, nullptr, &items, nullptr, alternative != nullptr,
        alternative ? &alternative : nullptr, 0, nullptr, 0, nullptr, nullptr, nullptr, &command));
    return command;
  }

  static ur_exp_command_buffer_update_kernel_launch_desc_t
  update_of(ur_exp_command_buffer_command_handle_t command) {
    return {UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC,
            nullptr,
            command,
            nullptr,
            0,
            0,
            0,
            1};
  }
};

TEST_F(CommandBuffer, ReplaysEveryKindOfTransferInOrder) {
  ur_mem_handle_t a = make_buffer(Words(4)), b = make_buffer(Words(4));
  uint32_t *usm = make_usm(Words(4)), one = 1, two = 2, three = 3;
  const ur_rect_region_t word{4, 1, 1};
  OK(urCommandBufferAppendMemBufferFillExp(commands, a, &one, 4, 0, 16, PLAIN));
  OK(urCommandBufferAppendMemBufferWriteExp(commands, a, 4, 4, &two, PLAIN));
  OK(urCommandBufferAppendMemBufferWriteRectExp(commands, a, {0, 1, 0}, {}, word, 8, 0, 0, 0,
                                                &three, PLAIN));
  OK(urCommandBufferAppendMemBufferCopyExp(commands, a, b, 0, 0, 8, PLAIN));
  OK(urCommandBufferAppendMemBufferCopyRectExp(commands, a, b, {8, 0, 0}, {12, 0, 0}, word, 0, 0, 0,
                                               0, PLAIN));
  OK(urCommandBufferAppendUSMFillExp(commands, usm, &three, 4, 16, PLAIN));
  OK(urCommandBufferAppendMemBufferReadExp(commands, b, 0, 4, usm, PLAIN));
  OK(urCommandBufferAppendMemBufferReadRectExp(commands, b, {4, 0, 0}, {4, 0, 0}, word, 0, 0, 0, 0,
                                               usm, PLAIN));
  OK(urCommandBufferAppendUSMPrefetchExp(commands, usm, 16, 0, PLAIN));
  OK(urCommandBufferAppendUSMAdviseExp(commands, usm, 16, 0, PLAIN));
  OK(urCommandBufferAppendUSMMemcpyExp(commands, usm + 3, usm, 4, PLAIN));
  OK(urCommandBufferFinalizeExp(commands));
  CHECK(read(usm, 4) == Words(4));
  replay();
  CHECK(read(usm, 4) == Words{1, 2, 3, 1});
  CHECK(read(b) == Words{1, 2, 0, 3});
}

TEST_F(CommandBuffer, IsRecordedThenFinalisedThenRun) {
  uint32_t *data = make_usm({1});
  auto update = update_of(record(make_scale(data, 2), 1));
  FAILS(INVALID_OPERATION, urEnqueueCommandBufferExp(queue, commands, 0, nullptr, nullptr));
  FAILS(INVALID_OPERATION, urCommandBufferUpdateKernelLaunchExp(commands, 1, &update));
  OK(urCommandBufferFinalizeExp(commands));
  FAILS(INVALID_OPERATION, urCommandBufferFinalizeExp(commands));
  FAILS(INVALID_OPERATION, urCommandBufferAppendUSMPrefetchExp(commands, data, 4, 0, PLAIN));
  OK(urCommandBufferRetainExp(own(commands, urCommandBufferReleaseExp)));
  CHECK(query<uint32_t>(urCommandBufferGetInfoExp, commands,
                        UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT) == 2);
  for (int round = 0; round < 10; ++round)
    replay();
  CHECK(read(data, 1) == Words{1024});
}

TEST_F(CommandBuffer, ASyncPointMustNameAnEarlierCommand) {
  ur_exp_command_buffer_desc_t unordered{UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC};
  OK(urCommandBufferCreateExp(context, device, &unordered, &commands));
  own(commands, urCommandBufferReleaseExp);
  uint32_t *data = make_usm({0});
  ur_exp_command_buffer_sync_point_t point;
  OK(urCommandBufferAppendUSMPrefetchExp(commands, data, 4, 0, 0, nullptr, 0, nullptr, &point,
                                         nullptr, nullptr));
  OK(urCommandBufferAppendUSMPrefetchExp(commands, data, 4, 0, 1, &point, 0, nullptr, &point,
                                         nullptr, nullptr));
  ++point;
  FAILS(INVALID_COMMAND_BUFFER_SYNC_POINT_EXP,
        urCommandBufferAppendUSMPrefetchExp(commands, data, 4, 0, 1, &point, 0, nullptr, nullptr,
                                            nullptr, nullptr));
}

TEST_F(CommandBuffer, AnUpdateChangesLaterSubmissionsOnly) {
  uint32_t *first = make_usm(Words(4, 1)), *second = make_usm(Words(4, 1)), five = 5;
  ur_kernel_handle_t shift = make_kernel(build("arithmetic"), "shift");
  auto update = update_of(record(make_scale(first, 2), 2, shift));
  OK(urCommandBufferFinalizeExp(commands));
  replay();
  ur_exp_command_buffer_update_pointer_arg_desc_t pointer{{}, nullptr, 0, nullptr, &second};
  ur_exp_command_buffer_update_value_arg_desc_t value{{}, nullptr, 1, 4, nullptr, &five};
  size_t items = 4;
  update.hNewKernel = shift;
  update.numNewPointerArgs = update.numNewValueArgs = 1;
  update.pNewPointerArgList = &pointer, update.pNewValueArgList = &value,
  update.pNewGlobalWorkSize = &items;
  OK(urCommandBufferUpdateKernelLaunchExp(commands, 1, &update));
  replay();
  CHECK(read(first, 4) == Words{2, 2, 1, 1} && read(second, 4) == Words(4, 6));
}

TEST_F(CommandBuffer, AFailedUpdateChangesNothing) {
  uint32_t *data = make_usm({1}), five = 5;
  auto update = update_of(record(make_scale(data, 2), 1));
  OK(urCommandBufferFinalizeExp(commands));
  ur_exp_command_buffer_update_value_arg_desc_t values[] = {{{}, nullptr, 1, 4, nullptr, &five},
                                                            {{}, nullptr, 9, 4, nullptr, &five}};
  update.numNewValueArgs = 2, update.pNewValueArgList = values;
  FAILS(INVALID_KERNEL_ARGUMENT_INDEX, urCommandBufferUpdateKernelLaunchExp(commands, 1, &update));
  update.hNewKernel = make_scale(data, 3);
  FAILS(INVALID_VALUE, urCommandBufferUpdateKernelLaunchExp(commands, 1, &update));
  replay();
  CHECK(read(data, 1) == Words{2});
}

TEST_F(CommandBuffer, CommandsWaitForAndSignalEvents) {
  const size_t count = 1 << 16;
  uint32_t *source = make_usm(Words(count)), *target = make_usm(Words(count)), value = 1;
  ur_event_handle_t filled, copied;
  ur_exp_command_buffer_command_handle_t copy;
  OK(urEnqueueUSMFill(queue, source, 4, &value, count * 4, 0, nullptr, &filled));
  OK(urCommandBufferAppendUSMMemcpyExp(commands, target, source, count * 4, 0, nullptr, 1, &filled,
                                       nullptr, &copied, &copy));
  OK(urCommandBufferFinalizeExp(commands));
  for (; value < 3;) {
    replay();
    OK(urEventWait(1, &copied));
    CHECK(Words(target, target + count) == Words(count, value));
    OK(urEventRelease(filled));
    OK(urEventRelease(copied));
    ++value;
    OK(urEnqueueUSMFill(queue, source, 4, &value, count * 4, 0, nullptr, &filled));
    OK(urCommandBufferUpdateWaitEventsExp(copy, 1, &filled));
    OK(urCommandBufferUpdateSignalEventExp(copy, &copied));
  }
  own(filled, urEventRelease), own(copied, urEventRelease);
  ur_native_handle_t native;
  FAILS(UNSUPPORTED_FEATURE, urEventGetNativeHandle(copied, &native));
  FAILS(INVALID_EVENT_WAIT_LIST, urCommandBufferUpdateWaitEventsExp(copy, 0, nullptr));
}

} // namespace test
