// What code for several GPUs counts on. It needs `ursa run --devices 2`.
#include "cases.hpp"

using namespace sycl;
namespace experimental = ext::oneapi::experimental;

constexpr size_t N = 4096;

// A queue for each GPU, in one context.
struct Pair {
  std::vector<device> gpus = device::get_devices(info::device_type::gpu);
  context both{gpus};
  queue first{both, gpus.at(0), property::queue::in_order()};
  queue second{both, gpus.at(1), property::queue::in_order()};

  int *counting() {
    int *data = malloc_device<int>(N, first);
    first.parallel_for(N, [=](id<1> i) { data[i] = i; }).wait();
    return data;
  }

  bool is_doubled(const int *data) {
    std::vector<int> host(N);
    second.copy(data, host.data(), N).wait();
    return every(N, [&](size_t i) { return host[i] == 2 * int(i); });
  }

  bool doubles_in_place(int *data) {
    second.parallel_for(N, [=](id<1> i) { data[i] *= 2; });
    const bool ok = is_doubled(data);
    free(data, both);
    return ok;
  }
};

bool has_a_gpus_limits(queue &) {
  const device gpu(gpu_selector_v);
  return gpu.get_info<info::device::max_work_group_size>() == 1024 &&
         gpu.get_info<info::device::local_mem_size>() == 64 << 10 &&
         gpu.get_info<info::device::sub_group_sizes>().back() == 32 &&
         !gpu.has(aspect::usm_system_allocations) &&
         device::get_devices(info::device_type::cpu).empty();
}

bool a_warp_is_32_items(queue &q) {
  Shared<int> sums(q, N);
  q.parallel_for(nd_range<1>(N, 256), [out = sums.p](nd_item<1> item) {
     int sum = item.get_global_id(0);
     for (int step = 16; step > 0; step /= 2)
       sum += permute_group_by_xor(item.get_sub_group(), sum, step);
     out[item.get_global_id(0)] = sum;
   }).wait();
  return every(N, [&](size_t i) { return sums.p[i] == int(i / 32 * 1024 + 496); });
}

bool copies_between_devices(queue &) {
  Pair pair;
  int *from = pair.counting(), *to = malloc_device<int>(N, pair.second);
  pair.first.copy(from, to, N).wait();
  free(from, pair.both);
  return get_pointer_device(to, pair.both) == pair.gpus[1] && pair.doubles_in_place(to);
}

bool reaches_a_peer(queue &) {
  Pair pair;
  if (!pair.gpus[1].ext_oneapi_can_access_peer(pair.gpus[0])) return false;
  pair.gpus[1].ext_oneapi_enable_peer_access(pair.gpus[0]);
  const bool ok = pair.doubles_in_place(pair.counting());
  pair.gpus[1].ext_oneapi_disable_peer_access(pair.gpus[0]);
  return ok;
}

bool a_buffer_moves_between_devices(queue &) {
  Pair pair;
  std::vector<int> host(N, 1);
  {
    buffer data(host);
    for (queue q : {pair.first, pair.second, pair.first})
      q.submit([&](handler &h) { h.parallel_for(N, [a = accessor(data, h)](id<1> i) { a[i]++; }); });
  }
  return every(N, [&](size_t i) { return host[i] == 4; });
}

experimental::device_global<int, decltype(experimental::properties(
                                     experimental::device_image_scope))> own;

bool each_device_has_its_own_variables(queue &) {
  Pair pair;
  int seen[2] = {};
  for (queue q : {pair.first, pair.second, pair.second})
    q.single_task([] { own.get()++; }).wait();
  pair.first.copy(own, &seen[0]).wait();
  pair.second.copy(own, &seen[1]).wait();
  return seen[0] == 1 && seen[1] == 2;
}

// Each GPU has all its compute units waiting for the other's.
bool devices_run_at_once(queue &) {
  Pair pair;
  const int units = pair.gpus[0].get_info<info::device::max_compute_units>();
  Shared<int> arrived(pair.first, 1);
  for (queue q : {pair.first, pair.second})
    q.parallel_for(nd_range<1>(units, 1), [=, count = arrived.p](nd_item<1>) {
      atomic_ref<int, memory_order::relaxed, memory_scope::system> all(*count);
      for (all++; all.load() < 2 * units;) {}
    });
  pair.first.wait();
  pair.second.wait();
  return *arrived.p == 2 * units;
}

// These two would fail on discrete GPUs.
bool host_reads_device_memory(queue &) {
  Pair pair;
  int *data = pair.counting();
  const int value = data[5];
  free(data, pair.both);
  return value == 5;
}

bool reaches_a_peer_unasked(queue &) {
  Pair pair;
  return pair.doubles_in_place(pair.counting());
}

int main(int argc, char **argv) {
  return run_cases(argc, argv,
                   {CASE(has_a_gpus_limits), CASE(a_warp_is_32_items), CASE(copies_between_devices),
                    CASE(reaches_a_peer), CASE(a_buffer_moves_between_devices),
                    CASE(each_device_has_its_own_variables), CASE(devices_run_at_once)},
                   {CASE(host_reads_device_memory), CASE(reaches_a_peer_unasked)});
}
