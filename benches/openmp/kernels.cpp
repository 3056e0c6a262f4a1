// OpenMP target regions, timed and checked. Usage and output are as in ../sycl/harness.hpp.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

// An array on both sides. Target regions find the device's copy through `data`.
template <class T> struct Mapped {
  explicit Mapped(size_t count, T bound = 1) : values(count), data(values.data()), size(count) {
    std::mt19937 random(count);
    for (T &value : values) value = T(bound * ((random() >> 8) * 0x1p-24));
    T *all = data;
#pragma omp target enter data map(to : all[:count])
  }
  ~Mapped() {
    T *all = data;
#pragma omp target exit data map(delete : all[:size])
  }

  // Whether each element of the device's copy is near to what `wanted` gives for its index.
  template <class Wanted> bool holds(Wanted wanted, size_t step = 1) {
    T *all = data;
#pragma omp target update from(all[:size])
    for (size_t i = 0; i < size; i += step) {
      const double want = wanted(i);
      if (!(std::abs(all[i] - want) <= 1e-4 * (1 + std::abs(want)))) return false;
    }
    return true;
  }

  std::vector<T> values;
  T *data;
  size_t size;
};

struct Result {
  double first_ms, best_ms;
  bool correct;
};

template <class Run, class Check> Result measure(Run run, Check check) {
  const char *setting = std::getenv("BENCH_RUNS");
  std::vector<double> times;
  bool correct = true;
  for (int left = 1 + std::max(1, setting ? std::atoi(setting) : 10); left > 0; left--) {
    const auto start = std::chrono::steady_clock::now();
    run();
    const auto taken = std::chrono::steady_clock::now() - start;
    times.push_back(std::chrono::duration<double, std::milli>(taken).count());
    correct &= check();
  }
  return {times[0], *std::min_element(times.begin() + 1, times.end()), correct};
}

// Each target region is in a function of its own, as icpx mishandles those in lambdas.

void add_scaled(const float *a, const float *b, float *c, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) c[i] = a[i] + 3 * b[i];
}

Result triad() {
  constexpr int N = 1 << 23;
  Mapped<float> a(N), b(N + 1), c(N);
  auto wanted = [&](size_t i) { return a.data[i] + 3 * b.data[i]; };
  return measure([&] { add_scaled(a.data, b.data, c.data, N); }, [&] { return c.holds(wanted); });
}

double sum_of_products(const double *a, const double *b, int n) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

Result dot() {
  constexpr int N = 1 << 22;
  Mapped<double> a(N), b(N + 1);
  double got = 0, want = std::inner_product(a.data, a.data + N, b.data, 0.0);
  return measure([&] { got = sum_of_products(a.data, b.data, N); },
                 [&] { return std::abs(got - want) < 1e-9 * want; });
}

// Of a grid of n by n cells with a border.
float mean_of_neighbours(const float *grid, int n, int y, int x) {
  const float *centre = grid + (y + 1) * (n + 2) + x + 1;
  return 0.25f * (centre[-1] + centre[1] + centre[-(n + 2)] + centre[n + 2]);
}

void smooth(const float *grid, float *out, int n) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) out[y * n + x] = mean_of_neighbours(grid, n, y, x);
}

Result stencil() {
  constexpr int N = 2000;
  Mapped<float> grid((N + 2) * (N + 2)), out(N * N);
  auto wanted = [&](size_t i) { return mean_of_neighbours(grid.data, N, i / N, i % N); };
  return measure([&] { smooth(grid.data, out.data, N); }, [&] { return out.holds(wanted); });
}

float row_by_column(const float *a, const float *b, int n, int y, int x) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
  return sum;
}

void multiply(const float *a, const float *b, float *c, int n) {
#pragma omp target teams loop collapse(2)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) c[y * n + x] = row_by_column(a, b, n, y, x);
}

Result matmul() {
  constexpr int N = 512;
  Mapped<float> a(N * N), b(N * N + 1), c(N * N);
  auto wanted = [&](size_t i) { return row_by_column(a.data, b.data, N, i / N, i % N); };
  return measure([&] { multiply(a.data, b.data, c.data, N); }, [&] { return c.holds(wanted, 97); });
}

float wave(float x) { return std::exp(-x) * std::sin(7 * x) + std::log(1 + x); }

void waves(const float *in, float *out, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) out[i] = wave(in[i]);
}

Result maths() {
  constexpr int N = 1 << 21;
  Mapped<float> in(N, 4), out(N);
  auto wanted = [&](size_t i) { return wave(in.data[i]); };
  return measure([&] { waves(in.data, out.data, N); }, [&] { return out.holds(wanted, 7); });
}

// A team for each row, with a parallel loop inside it.
void sum_rows(const float *in, float *out, int rows, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < rows; row++) {
    float sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += in[row * n + i];
    out[row] = sum;
  }
}

Result row_sums() {
  constexpr int ROWS = 1024, N = 4096;
  Mapped<float> in(ROWS * N), out(ROWS);
  auto wanted = [&](size_t y) { return std::accumulate(in.data + y * N, in.data + y * N + N, 0.0); };
  return measure([&] { sum_rows(in.data, out.data, ROWS, N); }, [&] { return out.holds(wanted); });
}

void count_keys(const int *keys, int *bins, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    bins[keys[i]]++;
  }
}

Result histogram() {
  constexpr int N = 1 << 20, BINS = 256;
  Mapped<int> keys(N, BINS), bins(BINS, 0);
  std::vector<int> counts(BINS);
  auto check = [&] {
    for (int key : keys.values) counts[key]++;
    return bins.holds([&](size_t bin) { return counts[bin]; }) && bins.values == counts;
  };
  return measure([&] { count_keys(keys.data, bins.data, N); }, check);
}

int count_regions(int regions) {
  int count = 0;
  for (int region = 0; region < regions; region++) {
#pragma omp target map(tofrom : count)
    count++;
  }
  return count;
}

// What a target region costs, with a scalar mapped each way.
Result small_regions() {
  int count = 0;
  return measure([&] { count = count_regions(1000); }, [&] { return count == 1000; });
}

std::string platform_name() {
  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(target : interop)
  auto platform = cl_platform_id(omp_get_interop_ptr(interop, omp_ipr_platform, nullptr));
  char name[256] = "";
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr);
#pragma omp interop destroy(interop)
  return name;
}

int main(int argc, char **argv) {
  using Workload = std::pair<std::string, Result (*)()>;
  const std::vector<Workload> all = {
      {"triad", triad},         {"dot", dot},     {"stencil", stencil},
      {"matmul", matmul},       {"maths", maths}, {"row_sums", row_sums},
      {"histogram", histogram}, {"small_regions", small_regions},
  };
  std::vector<Workload> chosen;
  for (const std::string &name : std::vector<std::string>(argv + 1, argv + argc)) {
    if (name == "--list") {
      for (const Workload &workload : all) std::puts(workload.first.c_str());
      return 0;
    }
    auto found = std::find_if(all.begin(), all.end(), [&](auto &it) { return it.first == name; });
    if (found == all.end()) {
      std::fprintf(stderr, "unknown workload '%s' (try --list)\n", name.c_str());
      return 2;
    }
    chosen.push_back(*found);
  }

  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  std::printf("# %s\n", platform_name().c_str());
  bool all_ok = true;
  for (const auto &[name, run] : chosen.empty() ? all : chosen) {
    const Result result = run();
    std::printf("%s\t%.3f\t%.3f\t%s\n", name.c_str(), result.first_ms, result.best_ms,
                result.correct ? "ok" : "WRONG");
    all_ok &= result.correct;
  }
  return !all_ok;
}
