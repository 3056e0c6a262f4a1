// Long runs, whose results are right and whose memory is flat after warm-up.
#include <algorithm>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include "client.hpp"

constexpr size_t ROUNDS = 10, WARM_UP_ROUNDS = 2;

struct Footprint {
  // Pages of files are left out: they are the library's own code, which is read as it is needed.
  long resident_kib = status_kib("RssAnon");
  long heap_kib = (mallinfo2().uordblks + mallinfo2().hblkhd) >> 10;
  long code_kib = 0, mappings = 0;
  long files = std::distance(fs::directory_iterator("/proc/self/fd"), {});

  Footprint() {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line); ++mappings) {
      unsigned long start, end;
      char access[5];
      CHECK(std::sscanf(line.c_str(), "%lx-%lx %4s", &start, &end, access) == 3);
      code_kib += access[2] == 'x' ? (end - start) >> 10 : 0;
    }
  }
};

// A background compilation holds memory and files until it ends, which is no leak.
static void wait_for_compilations() {
  for (bool is_compiling = true; is_compiling;) {
    // A new thread needs a moment to take its name.
    usleep(10000);
    is_compiling = false;
    for (const fs::path &task : fs::directory_iterator("/proc/self/task")) {
      std::string name;
      std::ifstream(task / "comm") >> name;
      is_compiling |= name == "ursa:compile";
    }
  }
}

// Runs the rounds, and checks that those after the warm-up leave no more than `slack` behind.
static void check_flat(const Action &round, long heap_slack_kib, long code_slack_kib) {
  std::vector<Footprint> after;
  std::puts("round  resident KiB  heap KiB  code KiB  mappings  files");
  for (size_t number = 1; number <= ROUNDS; ++number) {
    round();
    wait_for_compilations();
    const Footprint &now = after.emplace_back();
    std::printf("%5zu %13ld %9ld %9ld %9ld %6ld\n", number, now.resident_kib, now.heap_kib,
                now.code_kib, now.mappings, now.files);
  }
  const Footprint &warm = after[WARM_UP_ROUNDS - 1], &last = after.back();
  CHECK(last.resident_kib <= warm.resident_kib + 4096);
  CHECK(last.heap_kib <= warm.heap_kib + heap_slack_kib);
  CHECK(last.code_kib <= warm.code_kib + code_slack_kib);
  CHECK(last.mappings <= warm.mappings + 8 && last.files == warm.files);
}

// One thread's launches. Each depends on the one before, so a lost, repeated or early one shows.
class Launcher {
  static constexpr size_t BATCH = 250;
  const Queue &queue;
  const bool chains_events;
  Kernel kernel;
  Array small, large;
  uint32_t launches = 0;
  std::atomic<size_t> callbacks_due{0};

  // The large launch goes to the workers, and those behind it queue up.
  void run_batch(size_t count) {
    ur_event_handle_t last = nullptr;
    for (size_t index = 0; index < count; ++index) {
      ur_event_handle_t event = nullptr;
      OK(kernel.try_launch(queue, index == BATCH / 2 ? large : small, ++launches, last,
                           chains_events ? &event : nullptr));
      if (last)
        OK(api.urEventRelease(last));
      last = event;
    }
    if (last)
      wait_with_callback(last);
    else
      queue.finish();
    small.check();
  }

  void wait_with_callback(ur_event_handle_t event) {
    const auto count_down = [](ur_event_handle_t, ur_execution_info_t, void *due) {
      --*static_cast<std::atomic<size_t> *>(due);
    };
    ++callbacks_due;
    OK(api.urEventSetCallback(event, UR_EXECUTION_INFO_COMPLETE, count_down, &callbacks_due));
    OK(api.urEventWait(1, &event));
    OK(api.urEventRelease(event));
    CHECK(callbacks_due == 0);
  }

public:
  Launcher(const Client &client, const Queue &queue, bool chains_events)
      : queue(queue), chains_events(chains_events), kernel(client.program),
        small(client.context, FEW), large(client.context, MANY) {}

  void run(size_t count) {
    for (size_t done = 0; done < count; done += BATCH)
      run_batch(std::min(BATCH, count - done));
    large.check();
  }
};

// Size: launches in all. Four threads share two queues, and four have their own; half of each kind
// are out of order.
CASE(launches_from_eight_threads) {
  constexpr size_t THREADS = 8;
  constexpr ur_queue_flags_t ORDERS[] = {0, UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  const size_t each_round = size_or(0, 400000) / THREADS / ROUNDS;
  Client client;
  const Queue shared[] = {Queue(client.context, ORDERS[0]), Queue(client.context, ORDERS[1])};
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, THREADS + 1);
  const auto meet = [&] { pthread_barrier_wait(&barrier); };

  std::vector<std::thread> threads;
  for (size_t number = 0; number < THREADS; ++number)
    threads.emplace_back([&, number] {
      const Queue own(client.context, ORDERS[number % 2]);
      Launcher launcher(client, number < THREADS / 2 ? shared[number % 2] : own, number % 2);
      for (size_t round = 0; round < ROUNDS; ++round) {
        meet();
        launcher.run(each_round);
        meet();
      }
      meet();
    });
  // A kernel that has run for long enough gets a few more variants.
  check_flat([&] { meet(), meet(); }, 512, 64);
  meet();
  for (std::thread &thread : threads)
    thread.join();
  std::printf("%zu launches were right\n", each_round * THREADS * ROUNDS);
}

// Size: cycles. Every program is new, and so is compiled. One in 25 is OpenCL C.
CASE(build_and_release_cycles) {
  const size_t each_round = size_or(0, 100) / ROUNDS;
  Client lasting;
  lasting.run();
  uint32_t cycles = 0;
  const auto cycle = [&](uint32_t number) {
    if (number % 25 == 0)
      return run_source(number);
    if (number % 5 == 0)
      return Client(100 + number).run();
    Array array(lasting.context, FEW);
    Kernel(Program(lasting.context, 100 + number)).run(lasting.queue, array);
  };
  check_flat(
      [&] {
        for (size_t done = 0; done < each_round; ++done)
          cycle(cycles++);
      },
      128, 0);
  std::printf("%u cycles were right\n", cycles);
}
