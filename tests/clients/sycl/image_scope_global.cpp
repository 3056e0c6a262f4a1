// A device_global with device_image_scope lives inside the program, so it needs a binary with one image.
#include <sycl/sycl.hpp>
#include <cstdio>
namespace ex = sycl::ext::oneapi::experimental;
ex::device_global<int, decltype(ex::properties(ex::device_image_scope))> counter;
int main() {
  sycl::queue q;
  int x = 10;
  q.memcpy(counter, &x).wait();
  q.single_task([=] { counter.get() += 1; }).wait();
  q.memcpy(&x, counter).wait();
  std::printf("%s image_scope_global\n", x == 11 ? "PASS" : "FAIL");
  return x != 11;
}
