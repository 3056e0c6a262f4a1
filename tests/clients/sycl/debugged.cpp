// What test_gdb.py stops in. It finds the lines by their comments.
#include <sycl/sycl.hpp>

#include <cstdio>

struct Point {
  int x;
  float weight[2];
};

static int scale(Point p, int factor) {
  int product = p.x * factor; // in scale
  return product + static_cast<int>(p.weight[1]);
}

int main(int argc, char **) {
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(64, q);
  for (int i = 0; i < 64; ++i)
    data[i] = 100 + i;
  int *out = argc > 1 ? nullptr : data;
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<int> tile(16, h);
     h.parallel_for<class Mirror>(sycl::nd_range<1>(64, 16), [=](sycl::nd_item<1> item) {
       int i = item.get_global_id(0), lane = item.get_local_id(0);
       Point p{data[i], {0.5f, 2.0f}};
       tile[lane] = scale(p, 3); // calls scale
       sycl::group_barrier(item.get_group());
       int mirrored = tile[15 - lane]; // after the barrier
       out[i] = mirrored + i;          // stores
     });
   }).wait();
  std::printf("%d\n", data[37]);
  sycl::free(data, q);
}
