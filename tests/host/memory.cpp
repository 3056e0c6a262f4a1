// What memory costs the host, and when the host gets it back.
#include "client.hpp"

constexpr size_t KIB = 1 << 10, MIB = 1 << 20;

static long resident_mib() { return status_kib("RssAnon") >> 10; }

static void *touched(const Context &context, size_t bytes) {
  void *memory;
  OK(api.urUSMHostAlloc(context.handle, nullptr, nullptr, bytes, &memory));
  return std::memset(memory, 7, bytes);
}

static std::vector<void *> touched_blocks(const Context &context, size_t bytes, size_t total) {
  std::vector<void *> blocks(total / bytes);
  for (void *&block : blocks)
    block = touched(context, bytes);
  return blocks;
}

static long threads() { return std::distance(fs::directory_iterator("/proc/self/task"), {}); }

CASE(an_allocation_costs_about_its_size) {
  for (size_t kib : {20, 70, 1024, 1126, 1900, 2048, 2150, 3072, 3700, 16384})
    in_child([&] {
      Context context;
      const long before = resident_mib();
      const size_t count = touched_blocks(context, kib * KIB, 128 * MIB).size();
      CHECK(resident_mib() - before <= long(count * kib / KIB * 1.12));
    });
}

CASE(idle_memory_goes_back_with_no_further_call_and_leaves_no_thread) {
  Context context;
  const long before = resident_mib();
  for (size_t bytes : {40 * KIB, MIB, 50 * MIB}) {
    const std::vector<void *> blocks = touched_blocks(context, bytes, 200 * MIB);
    // It keeps the C heap from shrinking by itself.
    touched(context, 40 * KIB);
    for (void *block : blocks)
      OK(api.urUSMFree(context.handle, block));
    await([&] { return resident_mib() < before + 16 && threads() == 1; });
  }
}

CASE(a_forked_child_keeps_no_freed_memory) {
  Context context;
  const long before = resident_mib();
  OK(api.urUSMFree(context.handle, touched(context, 100 * MIB)));
  in_child([&] {
    CHECK(resident_mib() < before + 16);
    OK(api.urUSMFree(context.handle, touched(context, 100 * MIB)));
    await([&] { return resident_mib() < before + 16; });
  });
}

CASE(temporaries_fault_their_pages_in_once) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  Context context;
  const auto faults_after = [&](int rounds) {
    for (int round = 0; round < rounds; ++round)
      for (size_t bytes : {300 * KIB, MIB, 8 * MIB})
        OK(api.urUSMFree(context.handle, touched(context, bytes)));
    rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
  };
  const long first = faults_after(1);
  CHECK(faults_after(1000) - first < 10000);
}

CASE(a_free_returns_beside_a_kernel_that_waits_for_the_host) {
  Client client;
  std::vector<void *> older(12);
  for (void *&block : older)
    OK(api.urUSMHostAlloc(client.context.handle, nullptr, nullptr, 64 * MIB, &block));
  auto *word = static_cast<volatile int *>(older[0]);
  *word = 5;
  Held held(client);
  for (void *block : older)
    OK(api.urUSMFree(client.context.handle, block));
  // The kernel may use those, but not these.
  const long before = resident_mib();
  for (int round = 0; round < 16; ++round)
    OK(api.urUSMFree(client.context.handle, touched(client.context, 64 * MIB)));
  CHECK(*word == 5 && resident_mib() < before + 200);
}

CASE(physical_memory_is_bound_by_no_limit_on_files) {
  constexpr size_t PIECES = 100;
  Context context;
  set_limit(RLIMIT_NOFILE, 0);
  set_limit(RLIMIT_FSIZE, 0);
  char *start;
  OK(api.urVirtualMemReserve(context.handle, nullptr, 2 * PIECES * MIB, (void **)&start));
  for (size_t piece = 0; piece < PIECES; ++piece) {
    ur_physical_mem_handle_t memory;
    OK(api.urPhysicalMemCreate(context.handle, context.device, MIB, nullptr, &memory));
    for (size_t place : {piece, PIECES + piece})
      OK(api.urVirtualMemMap(context.handle, start + place * MIB, MIB, memory, 0,
                             UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE));
    OK(api.urPhysicalMemRelease(memory));
    start[piece * MIB] = piece;
  }
  for (size_t piece = 0; piece < PIECES; ++piece)
    CHECK(static_cast<volatile char *>(start)[(PIECES + piece) * MIB] == char(piece));
}

CASE(free_memory_is_what_the_control_group_has_left) {
  mount_privately("/sys/fs/cgroup", "");
  fs::create_directory("/sys/fs/cgroup/memory");
  for (const char *limit : {"memory.max", "memory/memory.limit_in_bytes"})
    std::ofstream(fs::path("/sys/fs/cgroup") / limit) << 100 * MIB;
  for (const char *used : {"memory.current", "memory/memory.usage_in_bytes"})
    std::ofstream(fs::path("/sys/fs/cgroup") / used) << 70 * MIB;
  Context context;
  uint64_t left;
  OK(api.urDeviceGetInfo(context.device, UR_DEVICE_INFO_GLOBAL_MEM_FREE, 8, &left, nullptr));
  CHECK(left == 30 * MIB);
}
