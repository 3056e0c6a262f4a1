// A second yardstick, of other shapes than kernels.cpp: double precision, byte images, vector
// types, arrays of structs, gathers, sorting, wavefronts, group algorithms, grid-stride loops and
// runs of short launches. As there, the kernels are written for a GPU, and problem sizes reach
// them as run-time arguments. See harness.hpp for usage and output.
#include "shapes/cooperative.hpp"
#include "shapes/images.hpp"
#include "shapes/irregular.hpp"
#include "shapes/science.hpp"

int main(int argc, char **argv) {
  using Q = sycl::queue &;
  const std::vector<bench::Workload> workloads = {
      {"jacobi3d", [](Q q) { return jacobi3d(q, 100, 6); }},
      {"lennard_jones", [](Q q) { return lennard_jones(q, 36); }},
      {"particles", [](Q q) { return particles(q, 300'000, 5); }},
      {"fft", [](Q q) { return fft(q, 4096, 48); }},
      {"monte_carlo", [](Q q) { return monte_carlo(q, 6'000'000); }},
      {"sobel", [](Q q) { return sobel(q, 1080, 1920); }},
      {"blur_rgba", [](Q q) { return blur_rgba(q, 540, 960); }},
      {"raytrace", [](Q q) { return raytrace(q, 360, 640, 24); }},
      {"bfs", [](Q q) { return bfs(q, 200'000); }},
      {"binary_search", [](Q q) { return binary_search(q, 300'000, 400'000); }},
      {"kmeans", [](Q q) { return kmeans(q, 150'000, 16, 32); }},
      {"floyd_warshall", [](Q q) { return floyd_warshall(q, 240); }},
      {"bitonic_sort", [](Q q) { return bitonic_sort(q, 1 << 16); }},
      {"alignment", [](Q q) { return alignment(q, 1024); }},
      {"softmax", [](Q q) { return softmax(q, 2000, 1000); }},
      {"compact", [](Q q) { return compact(q, 2'000'000); }},
  };
  return bench::run_main(argc, argv, workloads);
}
