// Usage: first_result MODULE.spv ITEMS IDLE_SECONDS
//
// Builds the module and launches its `kernel void subject(global uint *out)`, then sleeps. The
// last line of output has the milliseconds to the result, out[0], and the milliseconds of CPU time
// that the process used while asleep.
#include "helpers.h"

#include <time.h>
#include <unistd.h>

static double milliseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
  if (argc != 4) fail("usage", "first_result MODULE.spv ITEMS IDLE_SECONDS");
  const size_t items = strtoul(argv[2], NULL, 10), group = 64;

  ur_device_handle_t device = open_device();
  ur_context_handle_t context;
  ur_queue_handle_t queue;
  ur_kernel_handle_t kernel;
  void *out;
  CHECK(urContextCreate(1, &device, NULL, &context));
  CHECK(urQueueCreate(context, device, NULL, &queue));
  CHECK(urUSMSharedAlloc(context, device, NULL, NULL, items * sizeof(uint32_t), &out));

  const double start = milliseconds(CLOCK_MONOTONIC);
  CHECK(urKernelCreate(build(context, device, argv[1]), "subject", &kernel));
  CHECK(urKernelSetArgPointer(kernel, 0, NULL, out));
  CHECK(urEnqueueKernelLaunch(queue, kernel, 1, NULL, &items, &group, 0, NULL, 0, NULL, NULL));
  CHECK(urQueueFinish(queue));
  const double elapsed = milliseconds(CLOCK_MONOTONIC) - start;

  const double used = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
  sleep(atoi(argv[3]));
  printf("%f %u %f\n", elapsed, *(uint32_t *)out, milliseconds(CLOCK_PROCESS_CPUTIME_ID) - used);
  return EXIT_SUCCESS;
}
