// A forked child runs kernels, whatever its parent's threads were doing.
#include <fcntl.h>

#include "client.hpp"

static void run_afresh() { Client(3, FEW).run(); }

// Forks over and over while another thread repeats `action`.
static void fork_during(const Action &action, const Action &child, size_t quick_forks) {
  Meanwhile other(action);
  for (size_t forks = size_or(0, quick_forks); forks > 0; --forks) {
    usleep(std::rand() % 500);
    in_child(child);
  }
}

CASE(fork_before_and_after_each_step_of_first_use) {
  load_ursa();
  in_child(run_afresh);
  find_device();
  in_child(run_afresh);
  Client client;
  const Action use_old_and_new = [&] {
    client.run();
    Client(5).run();
    Held on_a_worker(client);
  };
  in_child(use_old_and_new);
  client.run();
  in_child([&] {
    use_old_and_new();
    in_child(use_old_and_new);
  });
  client.run();
}

CASE(fork_while_another_thread_makes_the_first_calls) {
  in_child(run_afresh);
  load_ursa();
  for (size_t round = 0; round < size_or(0, 40); ++round)
    in_child([&] {
      std::thread first(run_afresh);
      usleep(round % 40 * 10);
      in_child(run_afresh);
      first.join();
    });
}

CASE(fork_during_a_launch) {
  Client client;
  {
    Held held(client);
    in_child([&] {
      CHECK(api.urEventWait(1, &held.event) != UR_RESULT_SUCCESS);
      CHECK(last_error().find("fork") != std::string::npos);
      CHECK(api.urQueueFinish(client.queue.handle) != UR_RESULT_SUCCESS);
      client.run();
    });
  }
  client.run();
}

CASE(fork_while_another_thread_launches) {
  Client client;
  Array few(client.context, FEW);
  client.kernel.run(client.queue, few);
  fork_during(
      [&] {
        client.run();
        client.kernel.run(client.queue, few);
      },
      [&] {
        Array own(client.context, MANY);
        // This tells of any commands that the parent kept.
        api.urQueueFinish(client.queue.handle);
        client.kernel.run(client.queue, own);
      },
      40);
}

CASE(fork_while_another_thread_compiles) {
  uint32_t factor = 100;
  setenv("URSA_CACHE_DIR", "", true);
  load_ursa();
  fork_during([&] { Client(++factor, FEW).run(); }, run_afresh, 10);
  fork_during([&] { run_source(++factor); }, [] { run_source(7); }, 3);
}

CASE(fork_while_another_thread_makes_and_releases_objects) {
  Client client(3, FEW);
  client.run();
  const Action use_the_context = [&] {
    Array array(client.context, FEW);
    Queue queues[] = {Queue(client.context), Queue(client.context), Queue(client.context)};
    Kernel(client.program).run(queues[1], array);
  };
  fork_during(use_the_context, use_the_context, 200);
}

CASE(fork_while_another_thread_rebuilds_a_program) {
  Client client(3, FEW);
  Program shared(client.context, 9);
  const Action rebuild = [&] { OK(api.urProgramBuild(client.context.handle, shared.handle, "")); };
  fork_during(rebuild, [&] { Kernel(shared).run(client.queue, client.array); }, 40);
}

CASE(fork_while_another_thread_specialises_a_kernel) {
  Client client(3, FEW);
  client.kernel.factor = 11;
  const ur_specialization_constant_info_t factor{7, sizeof(uint32_t), &client.kernel.factor};
  const Action specialise = [&] {
    OK(api.urKernelSetSpecializationConstants(client.kernel.handle, 1, &factor));
  };
  specialise();
  fork_during(specialise, [&] { client.run(); }, 20);
}

CASE(fork_while_another_thread_logs) {
  setenv("URSA_LOG", "debug", true);
  CHECK(dup2(open("log", O_WRONLY | O_CREAT, 0600), STDERR_FILENO) >= 0);
  run_afresh();
  fork_during(find_device, run_afresh, 20);
  CHECK(contents("log").find("urEnqueueKernelLaunch") != std::string::npos);
}

CASE(fork_from_an_exit_handler) {
  std::atexit([] {
    Context context;
    fork_during([&] { Queue queue(context); }, run_afresh, 20);
  });
  run_afresh();
  in_child([] { _exit(EXIT_SUCCESS); });
}
