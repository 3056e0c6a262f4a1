// Heat on a plate, with the rows shared out among MPI ranks. Halos go straight from USM to USM.
//
//   icpx -fsycl -O2 -fp-model=precise heat.cpp -o heat $(mpicc --showme:compile) $(mpicc --showme:link)
//   mpirun -n 2 ursa run -- ./heat
#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <sched.h>
#include <sycl/sycl.hpp>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <utility>

constexpr int rows = 509, columns = 768, steps = 200;

// The rows of one rank. Its arrays have one more row at each end, for the halos.
struct Slab {
  int first, count, above, below;
};

static Slab slab_of(int rank, int ranks) {
  const int first = rows * rank / ranks, end = rows * (rank + 1) / ranks;
  return {first, end - first, rank > 0 ? rank - 1 : MPI_PROC_NULL,
          rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL};
}

static void exchange_halos(float *plate, Slab slab) {
  const auto shift = [=](int from_row, int to_rank, int to_row, int from_rank) {
    MPI_Sendrecv(plate + from_row * columns, columns, MPI_FLOAT, to_rank, 0,
                 plate + to_row * columns, columns, MPI_FLOAT, from_rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  };
  shift(1, slab.above, slab.count + 1, slab.below);
  shift(slab.count, slab.below, 0, slab.above);
}

static void diffuse(sycl::queue &queue, const float *from, float *to, Slab slab) {
  queue.parallel_for(sycl::range<2>(slab.count, columns - 2), [=](sycl::id<2> at) {
    const size_t i = (at[0] + 1) * columns + at[1] + 1;
    to[i] = 0.25f * (from[i - columns] + from[i + columns] + from[i - 1] + from[i + 1]);
  });
}

// Integers add up to the same sum in any order, so one wrong bit anywhere shows.
static uint64_t checksum(const float *plate, Slab slab) {
  uint64_t own = 0, all = 0;
  for (uint64_t i = 0; i < uint64_t(slab.count) * columns; ++i)
    own += sycl::bit_cast<uint32_t>(plate[columns + i]) * (slab.first * columns + i + 1);
  MPI_Allreduce(&own, &all, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return all;
}

// The CPUs on which any thread of this process may run.
static std::string cpus_in_use() {
  cpu_set_t all{}, one;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task"))
    if (sched_getaffinity(std::stoi(task.path().filename()), sizeof one, &one) == 0)
      CPU_OR(&all, &all, &one);
  std::string list;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    if (CPU_ISSET(cpu, &all)) list += ' ' + std::to_string(cpu);
  return list;
}

int main(int argc, char **argv) {
  int threading, rank, ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Slab slab = slab_of(rank, ranks);

  sycl::queue queue{sycl::property::queue::in_order{}};
  const size_t cells = (slab.count + 2) * columns;
  float *plate = sycl::malloc_shared<float>(cells, queue);
  float *next = sycl::malloc_shared<float>(cells, queue);
  queue.fill(plate, 0.0f, cells);
  queue.fill(next, 0.0f, cells);
  queue.parallel_for(sycl::range<2>(slab.count, columns - 2), [=](sycl::id<2> at) {
    plate[(at[0] + 1) * columns + at[1] + 1] = ((slab.first + at[0]) * 7 + at[1] * 13) % 101;
  });

  for (int step = 0; step < steps; ++step) {
    queue.wait();
    exchange_halos(plate, slab);
    diffuse(queue, plate, next, slab);
    std::swap(plate, next);
  }
  queue.wait();

  const unsigned units = queue.get_device().get_info<sycl::info::device::max_compute_units>();
  std::printf("rank %d: %u compute units on CPUs%s\n", rank, units, cpus_in_use().c_str());
  const uint64_t sum = checksum(plate, slab);
  if (rank == 0) std::printf("checksum %llu\n", static_cast<unsigned long long>(sum));
  sycl::free(plate, queue);
  sycl::free(next, queue);
  MPI_Finalize();
}
