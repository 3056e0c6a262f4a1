// Queues and events.

#include <atomic>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "../fixture.hpp"

namespace test {

struct Queue : Fixture {
  ur_event_handle_t fill(uint32_t *data, size_t count, uint32_t value) {
    ur_event_handle_t event;
    OK(urEnqueueUSMFill(queue, data, 4, &value, count * 4, 0, nullptr, &event));
    return own(event, urEventRelease);
  }

  uint64_t time(ur_event_handle_t event, ur_profiling_info_t which) {
    return query<uint64_t>(urEventGetProfilingInfo, event, which);
  }
};

TEST_F(Queue, ReportsHowItWasMade) {
  const ur_queue_flags_t flags = UR_QUEUE_FLAG_PROFILING_ENABLE | UR_QUEUE_FLAG_PRIORITY_LOW;
  ur_queue_handle_t made = make_queue(flags);
  CHECK(query<ur_queue_flags_t>(urQueueGetInfo, made, UR_QUEUE_INFO_FLAGS) == flags);
  CHECK(query<ur_context_handle_t>(urQueueGetInfo, made, UR_QUEUE_INFO_CONTEXT) == context);
  CHECK(query<ur_bool_t>(urQueueGetInfo, made, UR_QUEUE_INFO_EMPTY));
  OK(urQueueRetain(own(made, urQueueRelease)));
  CHECK(query<uint32_t>(urQueueGetInfo, made, UR_QUEUE_INFO_REFERENCE_COUNT) == 2);
  OK(urQueueFlush(made));
  ur_queue_properties_t conflicting{{}, nullptr, flags | UR_QUEUE_FLAG_PRIORITY_HIGH},
      unknown{{}, nullptr, 1 << 20};
  FAILS(INVALID_QUEUE_PROPERTIES, urQueueCreate(context, device, &conflicting, &made));
  FAILS(INVALID_ENUMERATION, urQueueCreate(context, device, &unknown, &made));
}

TEST_F(Queue, BarriersOrderAnOutOfOrderQueue) {
  queue = make_queue(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const size_t count = 1 << 16;
  uint32_t *data = make_usm(Words(count));
  ur_kernel_handle_t kernel = make_scale(data, 3);
  fill(data, count, 2);
  OK(urEnqueueEventsWaitWithBarrier(queue, 0, nullptr, nullptr));
  OK(launch(kernel, count));
  OK(urEnqueueEventsWaitWithBarrierExt(queue, nullptr, 0, nullptr, nullptr));
  OK(launch(kernel, count));
  ur_event_handle_t all;
  OK(urEnqueueEventsWait(queue, 0, nullptr, &all));
  OK(urEventWait(1, &all));
  own(all, urEventRelease);
  CHECK(Words(data, data + count) == Words(count, 18));
}

TEST_F(Queue, AWaitListMustMatchItsLengthAndMayHoldTheNewEvent) {
  ur_event_handle_t event = fill(make_usm({0}), 1, 1), first = event, null = nullptr;
  FAILS(INVALID_EVENT_WAIT_LIST, urEnqueueEventsWait(queue, 1, nullptr, nullptr));
  FAILS(INVALID_EVENT_WAIT_LIST, urEnqueueEventsWait(queue, 0, &event, nullptr));
  FAILS(INVALID_EVENT_WAIT_LIST, urEnqueueEventsWait(queue, 1, &null, nullptr));
  FAILS(INVALID_VALUE, urEventWait(0, &event));
  OK(urEnqueueEventsWait(queue, 1, &event, &event));
  CHECK(own(event, urEventRelease) != first);
}

TEST_F(Queue, AnEventKnowsItsCommandAndHasRunItsCallbacksWhenWaitedFor) {
  ur_event_handle_t event = fill(make_usm(Words(1 << 18)), 1 << 18, 1);
  std::atomic<int> stages{0};
  auto note = [](ur_event_handle_t, ur_execution_info_t stage, void *seen) {
    *static_cast<std::atomic<int> *>(seen) |= 1 << stage;
  };
  for (auto stage :
       {UR_EXECUTION_INFO_SUBMITTED, UR_EXECUTION_INFO_RUNNING, UR_EXECUTION_INFO_COMPLETE})
    OK(urEventSetCallback(event, stage, note, &stages));
  FAILS(UNSUPPORTED_ENUMERATION,
        urEventSetCallback(event, UR_EXECUTION_INFO_QUEUED, note, &stages));
  OK(urEventWait(1, &event));
  CHECK(stages == 0b111);
  CHECK(query<ur_event_status_t>(urEventGetInfo, event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS) ==
        UR_EVENT_STATUS_COMPLETE);
  CHECK(query<ur_command_t>(urEventGetInfo, event, UR_EVENT_INFO_COMMAND_TYPE) ==
        UR_COMMAND_USM_FILL);
  CHECK(query<ur_queue_handle_t>(urEventGetInfo, event, UR_EVENT_INFO_COMMAND_QUEUE) == queue);
  OK(urEventRetain(own(event, urEventRelease)));
  CHECK(query<uint32_t>(urEventGetInfo, event, UR_EVENT_INFO_REFERENCE_COUNT) == 2);
}

TEST_F(Queue, ProfilingTimesAreInOrderOnTheDevicesClock) {
  uint32_t *data = make_usm(Words(1024));
  uint64_t before, after;
  FAILS(PROFILING_INFO_NOT_AVAILABLE,
        urEventGetProfilingInfo(fill(data, 1024, 1), UR_PROFILING_INFO_COMMAND_END, 8, &after,
                                nullptr));
  ur_queue_handle_t plain = queue;
  OK(urQueueFinish(plain));
  queue = make_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
  OK(urDeviceGetGlobalTimestamps(device, &before, nullptr));
  ur_event_handle_t event = fill(data, 1024, 2), stamp;
  OK(urEnqueueTimestampRecordingExp(plain, true, 1, &event, &stamp));
  own(stamp, urEventRelease);
  OK(urDeviceGetGlobalTimestamps(device, nullptr, &after));
  const uint64_t times[] = {before,
                            time(event, UR_PROFILING_INFO_COMMAND_QUEUED),
                            time(event, UR_PROFILING_INFO_COMMAND_SUBMIT),
                            time(event, UR_PROFILING_INFO_COMMAND_START),
                            time(event, UR_PROFILING_INFO_COMMAND_END),
                            time(stamp, UR_PROFILING_INFO_COMMAND_END),
                            after};
  CHECK(std::is_sorted(std::begin(times), std::end(times)));
}

// Bypasses the entries, whose tallies are for one thread.
ur_result_t make_and_release_event(ur_queue_handle_t queue) {
  static auto *enqueue = exported<decltype(::urEnqueueEventsWait)>("urEnqueueEventsWait");
  static auto *release = exported<decltype(::urEventRelease)>("urEventRelease");
  ur_event_handle_t event;
  ur_result_t result = enqueue(queue, 0, nullptr, &event);
  return result ? result : release(event);
}

TEST_F(Queue, AChildForkedWhileAnotherThreadMakesHandlesCanMakeItsOwn) {
  ur_queue_handle_t busy = make_queue(0);
  OK(make_and_release_event(busy));
  std::atomic<bool> is_done{false};
  std::thread other([&] {
    while (!is_done)
      make_and_release_event(busy);
  });
  for (int round = 0; round < 10; ++round) {
    if (fork() == 0) {
      alarm(30);
      // The other thread's memory is not the child's to free, so it skips a leak checker's exit.
      const char *verdict = make_and_release_event(queue) ? "false" : "true";
      execlp(verdict, verdict, nullptr);
      _exit(1);
    }
    int status = -1;
    wait(&status);
    CHECK(status == 0);
  }
  is_done = true;
  other.join();
}

} // namespace test
