// A host that is short of CPUs, threads, stack, memory or files, or has unusual settings.
#include <cfenv>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "client.hpp"

static cpu_set_t cpus_of(pid_t thread) {
  cpu_set_t cpus;
  CHECK(sched_getaffinity(thread, sizeof cpus, &cpus) == 0);
  return cpus;
}

static void keep_to_cpus(int count) {
  cpu_set_t cpus = cpus_of(0);
  for (int cpu = 0; CPU_COUNT(&cpus) > count; ++cpu)
    CPU_CLR(cpu, &cpus);
  CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
}

static void check_workers_keep_to_our_cpus() {
  const cpu_set_t ours = cpus_of(0);
  CHECK(!workers().empty());
  for (pid_t worker : workers()) {
    cpu_set_t both = cpus_of(worker);
    CPU_OR(&both, &both, &ours);
    CHECK(CPU_EQUAL(&both, &ours));
  }
}

static void check_units_and_busy_workers(uint32_t expected) {
  unsetenv("URSA_THREADS");
  Client client;
  uint32_t units;
  OK(api.urDeviceGetInfo(client.context.device, UR_DEVICE_INFO_MAX_COMPUTE_UNITS, sizeof units,
                         &units, nullptr));
  CHECK(units == expected);
  Held held(client, 64);
  await([&] { return held.arrivals() >= units; });
  CHECK(held.arrivals() == units && workers().size() == units);
  check_workers_keep_to_our_cpus();
}

static int at_most_our_cpus(int count) {
  const cpu_set_t cpus = cpus_of(0);
  return std::min(count, CPU_COUNT(&cpus));
}

CASE(workers_follow_the_affinity_mask) {
  for (int count : {1, at_most_our_cpus(2)})
    in_child([&] {
      keep_to_cpus(count);
      check_units_and_busy_workers(count);
    });
}

// The second rank is confined to one CPU from outside. libgomp binds the thread that loads it.
CASE(openmp_binding_takes_no_cpu_and_adds_none) {
  for (int count : {at_most_our_cpus(2), 1})
    in_child([&] {
      keep_to_cpus(count);
      const cpu_set_t rank = cpus_of(0);
      for (const char *places : {"threads", "threads(1)"})
        in_child([&] {
          setenv("OMP_PLACES", places, true);
          unsetenv("URSA_THREADS");
          if (!dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL))
            skip("libgomp");
          const cpu_set_t bound = cpus_of(0);
          Client client;
          const auto check_workers = [&] {
            Held held(client, count, true);
            cpu_set_t all{};
            for (pid_t worker : workers()) {
              const cpu_set_t cpus = cpus_of(worker);
              CPU_OR(&all, &all, &cpus);
            }
            CHECK(CPU_EQUAL(&all, &rank));
          };
          check_workers();
          in_child(check_workers);
          const cpu_set_t after = cpus_of(0);
          CHECK(CPU_COUNT(&bound) == 1 && CPU_EQUAL(&bound, &after));
        });
    });
}

CASE(openmp_places_outside_the_mask_add_no_cpu) {
  const cpu_set_t all = cpus_of(0);
  keep_to_cpus(1);
  std::string list;
  for (int cpu = CPU_SETSIZE - 1; cpu >= 0; --cpu)
    list += CPU_ISSET(cpu, &all) ? std::to_string(cpu) + " " : "";
  setenv("GOMP_CPU_AFFINITY", list.c_str(), true);
  if (!dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL))
    skip("libgomp");
  check_units_and_busy_workers(1);
}

CASE(workers_follow_the_cpu_quota) {
  mount_privately("/sys/fs/cgroup", "");
  fs::create_directory("/sys/fs/cgroup/cpu");
  for (int count : {1, at_most_our_cpus(2)}) {
    std::ofstream("/sys/fs/cgroup/cpu.max") << count * 100000 << " 100000\n";
    std::ofstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") << count * 100000 << "\n";
    std::ofstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") << "100000\n";
    in_child([&] { check_units_and_busy_workers(count); });
  }
}

CASE(workers_follow_the_mask_that_a_forked_child_sets) {
  Client client;
  client.run();
  in_child([&] {
    keep_to_cpus(1);
    client.run();
    Held held(client, 2, true);
    check_workers_keep_to_our_cpus();
  });
}

static std::atomic<bool> threads_are_refused;
static std::atomic<int> refused_threads;

// Takes the C library's place for Ursa too. No limit on threads binds root.
extern "C" int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*body)(void *), void *argument) noexcept {
  static const auto create = FIND(RTLD_NEXT, pthread_create);
  refused_threads += threads_are_refused;
  return threads_are_refused ? EAGAIN : create(thread, attributes, body, argument);
}

CASE(no_thread_can_start) {
  threads_are_refused = true;
  Client client;
  for (int launch = 0; launch < 5; ++launch)
    client.run();
  run_source(1);
  CHECK(refused_threads > 0 && workers().empty());
}

CASE(every_call_from_a_small_stack) {
  load_ursa();
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  const size_t bytes = std::max<size_t>(size_or(0, 16) << 10, PTHREAD_STACK_MIN);
  CHECK(pthread_attr_setstacksize(&attributes, bytes) == 0);
  const auto body = [](void *) -> void * {
    Client(3).run();
    Client(5, FEW).run();
    run_source(1);
    return nullptr;
  };
  CHECK(pthread_create(&thread, &attributes, body, nullptr) == 0);
  CHECK(pthread_join(thread, nullptr) == 0);
}

CASE(floating_point_traps_and_rounding_are_left_alone) {
  setenv("URSA_PROFILE", "trace.json", true);
  std::fesetround(FE_UPWARD);
  if (feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT) < 0)
    skip("floating-point traps");
  // One of LLVM's static constructors rounds a number.
  load_ursa();
  std::feclearexcept(FE_INEXACT);
  feenableexcept(FE_INEXACT);
  for (size_t items : {MANY, FEW}) {
    Client client(3, items);
    for (int launch = 0; launch < 20; ++launch)
      client.run();
    Held on_a_worker(client);
  }
  run_source(1);
  CHECK(fegetexcept() == FE_ALL_EXCEPT && std::fegetround() == FE_UPWARD);
}

CASE(signal_handlers_are_left_alone_and_interrupt_nothing) {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int number = 1; number < SIGRTMIN - 2; ++number) {
      struct sigaction action {};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  // Without SA_RESTART, so that every wait is cut short.
  struct sigaction interrupt {};
  interrupt.sa_handler = [](int) { CHECK(gettid() == getpid()); };
  sigaction(SIGALRM, &interrupt, nullptr);
  std::signal(SIGCHLD, SIG_IGN);
  const auto before = handlers();
  ualarm(300, 300);
  Client client;
  for (int launch = 0; launch < 20; ++launch)
    client.run();
  run_source(1);
  CHECK(handlers() == before);
}

CASE(closed_standard_streams) {
  setenv("URSA_LOG", "info", true);
  for (int round = 0; round < 2; ++round)
    in_child([] {
      for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        close(stream);
      Client().run();
      run_source(1);
    });
}

CASE(no_file_can_be_opened) {
  Client client;
  set_limit(RLIMIT_NOFILE, 0);
  client.run();
}

// Fails a system call if its argument has all these bits.
static void refuse(uint32_t call, uint32_t argument, uint32_t bits) {
  sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, uint32_t(offsetof(seccomp_data, args) + 8 * argument)),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(code), code};
  CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
        !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

CASE(no_page_may_become_executable) {
  // PR_SET_MDWE, or before Linux 6.3 the filter that systemd uses in its place.
  const Action by_flag = [] { prctl(65, 1, 0, 0, 0); }, by_filter = [] {
    refuse(SYS_mprotect, 2, PROT_EXEC);
    refuse(SYS_mmap, 2, PROT_EXEC | PROT_WRITE);
  };
  load_ursa();
  for (const Action &forbid : {by_flag, by_filter}) {
    in_child([&] {
      forbid();
      set_limit(RLIMIT_FSIZE, 0);
      set_limit(RLIMIT_NOFILE, 0);
      Client(5).run();
    });
    in_child([&] {
      forbid();
      refuse(SYS_mmap, 3, MAP_SHARED | MAP_ANONYMOUS);
      Client().run();
    });
  }
}

static void leave_address_space(size_t kib) {
  set_limit(RLIMIT_AS, (status_kib("VmSize") + kib) << 10);
}

static bool succeeds_or_lacks_memory(ur_result_t result) {
  if (result != UR_RESULT_ERROR_OUT_OF_HOST_MEMORY && result != UR_RESULT_ERROR_OUT_OF_RESOURCES)
    OK(result);
  return result == UR_RESULT_SUCCESS;
}

// The compiler has two stacks of 32 MiB, so the heap is tightest just above multiples of that.
CASE(short_of_memory_a_call_fails_and_later_succeeds) {
  setenv("URSA_CACHE_DIR", "", true);
  Client client;
  Program unbuilt(client.context, 5);
  for (size_t mib : {0, 32, 64, 96, 128})
    for (size_t kib = 64; kib <= size_or(0, 1024); kib *= 4)
      in_child([&] {
        leave_address_space((mib << 10) + kib);
        void *memory;
        CHECK(!succeeds_or_lacks_memory(
            api.urUSMHostAlloc(client.context.handle, nullptr, nullptr, 256 << 20, &memory)));
        succeeds_or_lacks_memory(api.urProgramBuild(client.context.handle, unbuilt.handle, ""));
        const bool ran =
            succeeds_or_lacks_memory(client.kernel.try_launch(client.queue, client.array, 1));
        CHECK(mib == 0 ? !ran : mib < 128 || ran);
        set_limit(RLIMIT_AS, RLIM_INFINITY);
        client.run();
      });
}

CASE(a_module_that_does_not_fit_is_refused) {
  Context context;
  const std::string module = original_module + std::string(32 << 20, '\0');
  leave_address_space(16 << 10);
  ur_program_handle_t program;
  CHECK(!succeeds_or_lacks_memory(
      api.urProgramCreateWithIL(context.handle, module.data(), module.size(), nullptr, &program)));
}

CASE(freed_memory_makes_room_for_the_compiler) {
  Client client;
  const auto fill_with_freed_memory = [&] {
    set_limit(RLIMIT_AS, RLIM_INFINITY);
    void *memory;
    OK(api.urUSMHostAlloc(client.context.handle, nullptr, nullptr, 256 << 20, &memory));
    OK(api.urUSMFree(client.context.handle, memory));
    leave_address_space(1024);
  };
  fill_with_freed_memory();
  Program built(client.context, 5);
  fill_with_freed_memory();
  client.run();
}
