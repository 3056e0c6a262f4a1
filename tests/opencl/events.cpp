// Events, callbacks, the order of commands, and profiling.
#include "fixture.hpp"

#include <atomic>
#include <future>
#include <thread>

class Events : public OpenCL {
protected:
  cl_event fill(cl_mem buffer, cl_int value, cl_event after = nullptr) {
    cl_event event = nullptr;
    code = clEnqueueFillBuffer(queue, buffer, &value, 4, 0, 4, after ? 1 : 0,
                               after ? &after : nullptr, &event);
    return keep(event);
  }
};

TEST_F(Events, AUserEventHoldsBackAnInOrderQueue) {
  cl_mem buffer = buffer_of({0});
  cl_event gate = user_event();
  fill(buffer, 1, gate);
  cl_event second = fill(buffer, 2);
  EXPECT_GT(status_of(second), CL_RUNNING);
  EXPECT_EQ(queue, ask<cl_command_queue>(clGetEventInfo, second, CL_EVENT_COMMAND_QUEUE));
  EXPECT_EQ(CL_COMMAND_FILL_BUFFER, ask<cl_int>(clGetEventInfo, second, CL_EVENT_COMMAND_TYPE));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(Ints{2}, contents(buffer));
}

TEST_F(Events, AnOutOfOrderQueueIsHeldBackOnlyByABarrier) {
  queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = buffer_of({0});
  cl_event gate = user_event();
  fill(buffer, 1, gate);
  cl_event overtaking = fill(buffer, 2);
  EXPECT_OK(clWaitForEvents(1, &overtaking));
  EXPECT_OK(clEnqueueBarrier(queue));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(Ints{1}, contents(buffer));
}

TEST_F(Events, TheCallsOfOpenCL1OrderCommandsToo) {
  queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = user_event(), marker = nullptr;
  EXPECT_OK(clEnqueueWaitForEvents(queue, 1, &gate));
  cl_event held = fill(buffer_of({0}), 1);
  EXPECT_OK(clEnqueueMarker(queue, &marker));
  EXPECT_GT(status_of(keep(marker)), CL_RUNNING);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clWaitForEvents(1, &marker));
  EXPECT_EQ(CL_COMPLETE, status_of(held));
}

TEST_F(Events, AFailureStopsItsDependantsAndSparesTheQueue) {
  cl_mem buffer = buffer_of({0});
  cl_event gate = user_event(), dependant = fill(buffer, 1, gate);
  EXPECT_OK(clSetUserEventStatus(gate, -42));
  EXPECT_EQ(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &dependant));
  EXPECT_EQ(-42, status_of(gate));
  EXPECT_LT(status_of(dependant), 0);
  EXPECT_EQ(Ints{0}, contents(buffer));
}

TEST_F(Events, OnlyAUserEventTakesAStatusAndOnlyOnce) {
  cl_event event = user_event();
  EXPECT_EQ(CL_INVALID_VALUE, clSetUserEventStatus(event, CL_RUNNING));
  EXPECT_OK(clSetUserEventStatus(event, CL_COMPLETE));
  EXPECT_EQ(CL_INVALID_OPERATION, clSetUserEventStatus(event, CL_COMPLETE));
  EXPECT_EQ(CL_INVALID_EVENT, clSetUserEventStatus(fill(buffer_of({0}), 1), CL_COMPLETE));
}

TEST_F(Events, AMalformedWaitListIsRefused) {
  cl_event none = nullptr;
  EXPECT_EQ(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(queue, 1, nullptr, nullptr));
  EXPECT_EQ(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(queue, 0, &none, nullptr));
  EXPECT_EQ(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(queue, 1, &none, nullptr));
}

TEST_F(Events, ACallbackGetsALiveHandleAfterTheLastRelease) {
  cl_event gate = user_event(), marker = nullptr;
  Ints heard;
  auto note = [](cl_event event, cl_int status, void *out) {
    *static_cast<Ints *>(out) = {status, ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE)};
  };
  EXPECT_OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
  EXPECT_EQ(CL_INVALID_VALUE, clSetEventCallback(marker, CL_QUEUED, note, &heard));
  EXPECT_OK(clSetEventCallback(marker, CL_COMPLETE, note, &heard));
  EXPECT_OK(clReleaseEvent(marker));
  EXPECT_TRUE(heard.empty());
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ((Ints{CL_COMPLETE, CL_COMMAND_MARKER}), heard);
}

TEST_F(Events, TimestampsAreInOrderOnTheHostsClock) {
  cl_mem buffer = buffer_of({0});
  auto lacks_times = [](cl_event event) {
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr) ==
           CL_PROFILING_INFO_NOT_AVAILABLE;
  };
  EXPECT_TRUE(lacks_times(fill(buffer, 1)));
  EXPECT_OK(clFinish(queue));
  queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
  std::vector<cl_ulong> times(7);
  EXPECT_OK(clGetHostTimer(device, &times[0]));
  cl_event gate = user_event(), event = fill(buffer, 2, gate);
  EXPECT_TRUE(lacks_times(event));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(queue));
  for (cl_uint stage = 0; stage < 5; stage++)
    times[1 + stage] =
        ask<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED + stage);
  EXPECT_OK(clGetHostTimer(device, &times[6]));
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end()));
}

TEST_F(Events, ReleasingAnUnsetUserEventFailsItsWaitersDespiteACallback) {
  cl_event gate = clCreateUserEvent(context, &code), held = fill(buffer_of({0}), 1, gate);
  cl_int heard = CL_COMPLETE;
  auto note = [](cl_event, cl_int status, void *out) { *static_cast<cl_int *>(out) = status; };
  EXPECT_OK(clSetEventCallback(gate, CL_COMPLETE, note, &heard));
  EXPECT_OK(clReleaseEvent(gate));
  EXPECT_LT(status_of(held), 0);
  EXPECT_LT(heard, 0);
}

TEST_F(Events, AContextsDestructorFollowsItsLastCommand) {
  static std::atomic<bool> is_released;
  static int steps;
  std::promise<int> steps_at_the_end;
  cl_context own = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);
  cl_command_queue own_queue = clCreateCommandQueue(own, device, 0, &code);
  auto note = [](cl_context, void *out) { static_cast<std::promise<int> *>(out)->set_value(steps); };
  auto last_command = [](void *) {
    while (!is_released)
      std::this_thread::yield();
    steps++;
  };
  EXPECT_OK(clSetContextDestructorCallback(own, note, &steps_at_the_end));
  EXPECT_OK(clEnqueueNativeKernel(own_queue, last_command, nullptr, 0, 0, nullptr, nullptr, 0,
                                  nullptr, nullptr));
  EXPECT_OK(clReleaseCommandQueue(own_queue));
  EXPECT_OK(clReleaseContext(own));
  is_released = true;
  EXPECT_EQ(1, steps_at_the_end.get_future().get());
}
