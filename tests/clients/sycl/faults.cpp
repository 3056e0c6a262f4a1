// Kernels with one bug each, for checked mode. A comment names the fault to be reported on its line.
//
// Usage: faults [mended]
#include <sycl/sycl.hpp>

#include <cstdio>
#include <vector>

constexpr int N = 64, GROUP = 16;
const sycl::nd_range<1> GROUPS{N, GROUP};

// Each function takes 1 for its bug, and 0 for the mend.

void usm_overrun(sycl::queue &q, int *data, int bug) {
  q.parallel_for<class UsmOverrun>(N, [=](sycl::id<1> i) {
    data[i + bug] = 1; // out-of-bounds access
  });
}

void accessor_overrun(sycl::queue &q, int *, int bug) {
  std::vector<int> host(N);
  sycl::buffer buffer{host};
  q.submit([&](sycl::handler &h) {
    sycl::accessor values{buffer, h};
    h.parallel_for<class AccessorOverrun>(N, [=](sycl::id<1> i) {
      values[i + bug] = 1; // out-of-bounds access
    });
  });
}

void atomic_overrun(sycl::queue &q, int *data, int bug) {
  using Counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  q.parallel_for<class AtomicOverrun>(N, [=](sycl::id<1> i) {
    Counter(data[i + bug]).fetch_add(1); // out-of-bounds access
  });
}

void use_after_free(sycl::queue &q, int *data, int bug) {
  int *stale = sycl::malloc_device<int>(N, q);
  if (bug) sycl::free(stale, q);
  q.parallel_for<class UseAfterFree>(N, [=](sycl::id<1> i) {
    stale[i] = data[i]; // use after free
  }).wait();
  if (!bug) sycl::free(stale, q);
}

void host_vector(sycl::queue &q, int *data, int bug) {
  std::vector<int> host(N);
  int *target = bug ? host.data() : data;
  q.parallel_for<class HostVector>(N, [=](sycl::id<1> i) {
    target[i] = 1; // pointer to plain host memory
  }).wait();
}

void global_race(sycl::queue &q, int *data, int bug) {
  q.parallel_for<class GlobalRace>(N, [=](sycl::id<1> i) {
    data[i[0] >> bug] += 1; // data race
  });
}

template <class Name, class Body> void with_tile(sycl::queue &q, Body body) {
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> tile{GROUP, h};
    h.parallel_for<Name>(GROUPS, [=](sycl::nd_item<1> item) { body(item, tile); });
  });
}

void local_overrun(sycl::queue &q, int *, int bug) {
  with_tile<class LocalOverrun>(q, [=](sycl::nd_item<1> item, auto tile) {
    tile[item.get_local_id(0) + bug] = 1; // out-of-bounds access
  });
}

void missing_barrier(sycl::queue &q, int *data, int bug) {
  with_tile<class MissingBarrier>(q, [=](sycl::nd_item<1> item, auto tile) {
    tile[item.get_local_id(0)] = 1;
    if (!bug) sycl::group_barrier(item.get_group());
    data[item.get_global_id(0)] = tile[item.get_local_id(0) / 2]; // data race
  });
}

void unwritten_tile(sycl::queue &q, int *data, int bug) {
  with_tile<class UnwrittenTile>(q, [=](sycl::nd_item<1> item, auto tile) {
    if (item.get_local_id(0) >= bug) tile[item.get_local_id(0)] = 1;
    sycl::group_barrier(item.get_group());
    data[item.get_global_id(0)] = tile[item.get_local_id(0) ^ 1]; // uninitialised local memory
  });
}

void early_return(sycl::queue &q, int *data, int bug) {
  q.parallel_for<class EarlyReturn>(GROUPS, [=](sycl::nd_item<1> item) {
    if (item.get_global_id(0) >= N - bug) return;
    sycl::group_barrier(item.get_group()); // divergent barrier
    data[item.get_global_id(0)] = 1;
  });
}

void unwritten_input(sycl::queue &q, int *data, int bug) {
  int *input = sycl::malloc_device<int>(N, q);
  q.memset(input, 0, (N - bug) * sizeof(int));
  q.parallel_for<class UnwrittenInput>(N, [=](sycl::id<1> i) {
    data[i] = input[i] + 1; // uninitialised global memory
  }).wait();
  sycl::free(input, q);
}

void missing_event(sycl::queue &q, int *data, int bug) {
  q.fill(data, 0, N).wait();
  sycl::queue unordered{q.get_context(), q.get_device()};
  std::vector<sycl::event> first{unordered.parallel_for<class Producer>(N, [=](sycl::id<1> i) {
    data[i] = 1;
  })};
  // Lets it end, without learning that it has.
  while (static_cast<volatile int *>(data)[N - 1] != 1 || static_cast<volatile int *>(data)[0] != 1) {}
  if (bug) first.clear();
  unordered.parallel_for<class Consumer>(N, first, [=](sycl::id<1> i) {
    data[i] += 1; // race between launches
  });
  unordered.wait();
}

int main(int argc, char **) {
  sycl::queue q{sycl::property::queue::in_order{}};
  int *data = sycl::malloc_shared<int>(N, q);
  q.fill(data, 0, N);
  for (auto run : {usm_overrun, accessor_overrun, atomic_overrun, use_after_free, host_vector,
                   global_race, local_overrun, missing_barrier, unwritten_tile, early_return,
                   unwritten_input, missing_event}) {
    run(q, data, argc == 1);
    q.wait();
  }
  sycl::free(data, q);
  std::printf("system USM: %d\n", q.get_device().has(sycl::aspect::usm_system_allocations));
}
