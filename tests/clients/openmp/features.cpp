// OpenMP's target constructs. Prints PASS or FAIL for each case, or runs the one that is named.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

constexpr int N = 10007;

#pragma omp begin declare target
int table[4] = {1, 2, 3, 4};
int twice(int value) { return 2 * value; }
#pragma omp end declare target

template <class Wanted> bool each(const int *values, int count, Wanted wanted) {
  for (int i = 0; i < count; i++)
    if (values[i] != wanted(i)) return false;
  return true;
}

bool is_on_the_device() {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  return !on_host && omp_get_num_devices() == 1;
}

bool mapped_data_moves_only_when_told() {
  int a[N] = {};
  bool stayed;
#pragma omp target data map(to : a)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) a[i] += twice(i);
    stayed = a[1] == 0;
#pragma omp target update from(a)
  }
  return stayed && each(a, N, twice);
}

bool collapsed_loops() {
  static int a[7 * 33 * 65];
#pragma omp target teams distribute parallel for collapse(3) map(from : a)
  for (int z = 0; z < 7; z++)
    for (int y = 0; y < 33; y++)
      for (int x = 0; x < 65; x++) a[(z * 33 + y) * 65 + x] = x + 65 * y + 65 * 33 * z;
  return each(a, 7 * 33 * 65, [](int i) { return i; });
}

bool reductions() {
  long sum = 0;
  int most = 0;
  double halves = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum, halves) reduction(max : most)
  for (int i = 0; i < N; i++) sum += i, halves += 0.5, most = std::max(most, i % 1000);
  return sum == long(N) * (N - 1) / 2 && most == 999 && halves == N / 2.0;
}

bool a_parallel_loop_inside_each_team() {
  int rows[50];
#pragma omp target teams distribute map(from : rows)
  for (int row = 0; row < 50; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 300; i++) sum += row + i;
    rows[row] = sum;
  }
  return each(rows, 50, [](int row) { return 300 * row + 300 * 299 / 2; });
}

bool a_team_shares_memory_across_a_barrier() {
  int a[8 * 64];
#pragma omp target teams num_teams(8) thread_limit(64) map(from : a)
  {
    int tile[64];
#pragma omp parallel num_threads(64)
    {
      int me = omp_get_thread_num(), first = 64 * omp_get_team_num();
      tile[me] = first + me;
#pragma omp barrier
      a[first + me] = tile[63 - me];
    }
  }
  return each(a, 8 * 64, [](int i) { return i ^ 63; });
}

bool atomics() {
  int bins[16] = {};
#pragma omp target teams distribute parallel for map(tofrom : bins)
  for (int i = 0; i < 1600; i++) {
#pragma omp atomic
    bins[i % 16]++;
  }
  return each(bins, 16, [](int) { return 100; });
}

bool critical_sections() {
  int entries = 0, odd = 0;
  long sum = 0;
#pragma omp target parallel for map(tofrom : entries, odd) reduction(+ : sum)
  for (int i = 0; i < N; i++) {
#pragma omp critical
    entries += 2;
    if (i % 2) {
#pragma omp critical(named)
      odd++;
    }
    sum += i;
  }
#pragma omp target parallel for map(tofrom : entries)
  for (int i = 0; i < N; i++) {
#pragma omp critical
    entries++;
  }
  return entries == 3 * N && odd == N / 2 && sum == long(N) * (N - 1) / 2;
}

bool declared_variables() {
  table[0] = 10;
#pragma omp target update to(table)
#pragma omp target
  table[3] += table[0];
#pragma omp target update from(table)
  return table[3] == 14;
}

bool device_memory() {
  int device = omp_get_default_device(), a[N];
  int *cells = static_cast<int *>(omp_target_alloc(sizeof a, device));
  int *shared = static_cast<int *>(omp_target_alloc_shared(4, device));
  *shared = 3;
#pragma omp target teams loop is_device_ptr(cells, shared)
  for (int i = 0; i < N; i++) cells[i] = *shared * i;
  omp_target_memcpy(a, cells, sizeof a, 0, 0, omp_get_initial_device(), device);
  omp_target_free(cells, device);
  omp_target_free(shared, device);
  return each(a, N, [](int i) { return 3 * i; });
}

bool dependent_tasks() {
  int a[N];
#pragma omp target teams loop map(from : a) nowait depend(out : a)
  for (int i = 0; i < N; i++) a[i] = i;
#pragma omp target teams loop map(tofrom : a) nowait depend(inout : a)
  for (int i = 0; i < N; i++) a[i] *= 2;
#pragma omp taskwait
  return each(a, N, twice);
}

bool maths() {
  int a[N];
#pragma omp target teams loop map(from : a)
  for (int i = 0; i < N; i++)
    a[i] = std::round(std::exp(std::log(i + 1.0)) + std::pow(std::sin(i * 1.0f), 2.0f) +
                      std::pow(std::cos(i * 1.0f), 2.0f));
  return each(a, N, [](int i) { return i + 2; });
}

bool device_printf() {
#pragma omp target
  printf("printf: %d %s\n", 42, "ok");
  return true;
}

// For checked mode.
void overrun() {
  std::vector<int> values(1 << 20);
  int *a = values.data(), count = values.size();
#pragma omp target teams distribute parallel for map(from : a[:count])
  for (int i = 0; i <= count; i++) a[i] = i;
}

int main(int argc, char **argv) {
  if (argc > 1 && !std::strcmp(argv[1], "overrun")) return overrun(), 0;
  int failures = 0;
#define RUN(name)                                              \
  if (argc == 1 || !std::strcmp(argv[1], #name)) {             \
    bool passed = name();                                      \
    std::printf("%s %s\n", passed ? "PASS" : "FAIL", #name);   \
    std::fflush(stdout);                                       \
    failures += !passed;                                       \
  }
  RUN(is_on_the_device)
  RUN(mapped_data_moves_only_when_told)
  RUN(collapsed_loops)
  RUN(reductions)
  RUN(a_parallel_loop_inside_each_team)
  RUN(a_team_shares_memory_across_a_barrier)
  RUN(atomics)
  RUN(critical_sections)
  RUN(declared_variables)
  RUN(device_memory)
  RUN(dependent_tasks)
  RUN(maths)
  RUN(device_printf)
  return failures != 0;
}
