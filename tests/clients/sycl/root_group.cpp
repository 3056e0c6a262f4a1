// Passes values round the groups of a cooperative launch, with a root-group barrier between the steps.
#include <sycl/sycl.hpp>

namespace ex = sycl::ext::oneapi::experimental;
constexpr size_t WIDTH = 24, STEPS = 10;

struct Rotate {
  size_t *values;

  void operator()(sycl::nd_item<1> item) const {
    auto root = item.ext_oneapi_get_root_group();
    const size_t own = root.get_local_linear_id(), count = root.get_local_linear_range();
    values[own] = own;
    for (size_t step = 0; step < STEPS; step++) {
      sycl::group_barrier(root);
      const size_t value = values[(own + WIDTH) % count];
      sycl::group_barrier(root);
      values[own] = value + 1;
    }
  }

  auto get(ex::properties_tag) const { return ex::properties{ex::use_root_sync}; }
};

int main() {
  sycl::queue q;
  const size_t count = WIDTH * q.get_device().get_info<sycl::info::device::max_compute_units>();
  size_t *values = sycl::malloc_shared<size_t>(count, q), wrong = 0;
  q.parallel_for(sycl::nd_range<1>{count, WIDTH}, Rotate{values}).wait();
  for (size_t i = 0; i < count; i++)
    wrong += values[i] != (i + STEPS * WIDTH) % count + STEPS;
  sycl::free(values, q);
  std::cout << wrong << " wrong\n";
  return wrong != 0;
}
