// An ordinary SYCL program: nothing in it, or in its build, knows of Ursa.
//
//   icpx -fsycl -O2 saxpy.cpp -o saxpy
//   ursa run -- ./saxpy
#include <sycl/sycl.hpp>

#include <iostream>

int main() {
  constexpr size_t n = 10'000;
  sycl::queue queue;
  float *x = sycl::malloc_shared<float>(n, queue), *y = sycl::malloc_shared<float>(n, queue);
  for (size_t i = 0; i < n; ++i) x[i] = y[i] = i;

  queue.parallel_for(n, [=](sycl::id<1> i) { y[i] += 2 * x[i]; }).wait();

  size_t right = 0;
  for (size_t i = 0; i < n; ++i) right += y[i] == 3 * i;
  std::cout << right << " of " << n << " right on "
            << queue.get_device().get_platform().get_info<sycl::info::platform::name>() << '\n';
  sycl::free(x, queue);
  sycl::free(y, queue);
  return right == n ? 0 : 1;
}
