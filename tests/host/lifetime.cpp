// Loading, unloading and exit.
#include "client.hpp"

CASE(each_library_loads_with_immediate_binding) {
  for (const char *path : {LOADER, ADAPTER})
    in_child([&] {
      load_ursa(path);
      Client().run();
    });
}

CASE(dlclose_and_reopen_with_work_in_flight) {
  for (const char *path : {LOADER, ADAPTER, LOADER}) {
    void *library = load_ursa(path);
    Client client;
    client.run();
    {
      Held held(client);
      CHECK(dlclose(library) == 0);
      in_child([] {});
      library = load_ursa(path);
    }
    client.run();
    CHECK(dlclose(library) == 0);
    load_ursa(path);
  }
}

CASE(dlclose_before_a_thread_ends_and_before_exit) {
  std::thread([] {
    void *library = load_ursa();
    Client().run();
    CHECK(api.urQueueFinish(nullptr) != UR_RESULT_SUCCESS);
    CHECK(dlclose(library) == 0);
  }).join();
}

static int calls_under_loader_lock;

extern "C" void under_loader_lock() {
  Client client(3 + 2 * calls_under_loader_lock++);
  client.run();
  { Held on_a_worker(client); }
  { Held on_new_threads(client, 2, true); }
  run_source(calls_under_loader_lock);
}

CASE(first_use_in_a_constructor_and_last_in_a_destructor) {
  CHECK(dlclose(open_library(PLUGIN)) == 0);
  CHECK(calls_under_loader_lock == 2);
}

CASE(release_from_an_exit_handler_registered_before_loading) {
  static Client *client;
  in_child([] {
    std::atexit([] {
      client->run();
      delete client;
      Client(5).run();
      CHECK(api.urQueueFinish(nullptr) != UR_RESULT_SUCCESS && !last_error().empty());
      std::ofstream("released");
    });
    client = new Client;
    client->run();
  });
  CHECK(fs::exists("released"));
}

CASE(exit_with_work_in_flight) {
  in_child([] { new Held(*new Client); });
  in_child([] {
    static Client *client;
    std::atexit([] { delete client; });
    client = new Client;
    for (uint32_t launch = 0; launch < 1000; ++launch)
      OK(client->kernel.try_launch(client->queue, client->array, launch));
  });
}

CASE(exit_while_other_threads_compile_and_launch) {
  for (size_t round = 0; round < size_or(0, 5); ++round)
    in_child([&] {
      setenv("URSA_CACHE_DIR", "", true);
      auto *client = new Client;
      new Meanwhile([client] { client->run(); });
      new Meanwhile([] { Client(std::rand(), FEW).run(); });
      usleep(round % 10 * 7000);
    });
}

// The very release that Ursa holds, whose every name and option would clash with ours.
static void use_another_llvm() {
  void *llvm = open_library(OTHER_LLVM, RTLD_GLOBAL);
  auto create = reinterpret_cast<void *(*)()>(dlsym(RTLD_DEFAULT, "LLVMContextCreate"));
  CHECK(create == dlsym(llvm, "LLVMContextCreate") && create());
}

CASE(another_llvm_loaded_before_or_after) {
  in_child([] {
    use_another_llvm();
    Client(3).run();
  });
  in_child([] {
    CHECK(!dlsym(open_library(ADAPTER, RTLD_GLOBAL), "LLVMContextCreate"));
    Client(5).run();
    use_another_llvm();
    Client(7).run();
  });
}
