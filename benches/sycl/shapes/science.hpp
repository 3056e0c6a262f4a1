// Simulation and numerics.
#pragma once

#include "common.hpp"

#include <complex>

// Jacobi sweeps of a 7-point stencil over a cube of doubles, whose faces stay fixed.
static Result jacobi3d(sycl::queue &q, int n, int sweeps) {
  const auto start = Random(21).integers<double>(size_t(n) * n * n, 1000);
  auto relax = [n](const double *in, double *out, int z, int y, int x) {
    const int at = (z * n + y) * n + x;
    out[at] = (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] + in[at + n * n]) *
                  0.125 +
              in[at] * 0.25;
  };
  vector<double> want = start, scratch = start;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int z = 1; z < n - 1; ++z)
      for (int y = 1; y < n - 1; ++y)
        for (int x = 1; x < n - 1; ++x) relax(want.data(), scratch.data(), z, y, x);
    want.swap(scratch);
  }

  DeviceArray<double> even(q, start.size()), odd(q, start.size());
  auto reset = [&] {
    even.write(start);
    odd.write(start);
  };
  auto run = [&] {
    double *in = even.get(), *out = odd.get();
    const sycl::nd_range<3> grid({round_up(n, 2), round_up(n, 4), round_up(n, 32)}, {2, 4, 32});
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      q.parallel_for(grid, [=](sycl::nd_item<3> item) {
        const int z = item.get_global_id(0), y = item.get_global_id(1), x = item.get_global_id(2);
        if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1) relax(in, out, z, y, x);
      });
      std::swap(in, out);
    }
  };
  auto check = [&] { return bench::near((sweeps % 2 ? odd : even).read(), want, 1e-9); };
  return bench::measure(q, reset, run, check);
}

// Molecular forces in double precision, from neighbour lists stored column by column. The atoms
// sit near the points of a lattice of side^3.
static Result lennard_jones(sycl::queue &q, int side) {
  struct Vector {
    double x, y, z;
  };
  constexpr int kNeighbours = 64;
  const int n = side * side * side;
  const double cutoff_squared = 6.25;
  Random random(22);
  vector<Vector> host_atoms(n);
  vector<int> host_lists(size_t(n) * kNeighbours);
  for (int i = 0; i < n; ++i) {
    const int x = i % side, y = i / side % side, z = i / side / side;
    auto shaken = [&](int point) { return 1.2 * point + random.between(-0.1f, 0.1f); };
    host_atoms[i] = {shaken(x), shaken(y), shaken(z)};
    for (int k = 0; k < kNeighbours; ++k) {
      auto nearby = [&](int point) { return (point + side - 2 + int(random.below(5))) % side; };
      const int nz = nearby(z), ny = nearby(y), j = (nz * side + ny) * side + nearby(x);
      host_lists[k * n + i] = j != i ? j : (i + 1) % n;
    }
  }
  auto force_on = [=](int i, const Vector *atoms, const int *lists) {
    const Vector me = atoms[i];
    Vector force{0, 0, 0};
    for (int k = 0; k < kNeighbours; ++k) {
      const Vector other = atoms[lists[k * n + i]];
      const double dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z;
      const double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 < cutoff_squared) {
        const double inverse2 = 1 / r2, inverse6 = inverse2 * inverse2 * inverse2;
        const double scale = inverse2 * inverse6 * (48 * inverse6 - 24);
        force.x += dx * scale;
        force.y += dy * scale;
        force.z += dz * scale;
      }
    }
    return force;
  };
  vector<Vector> want(n);
  for (int i = 0; i < n; ++i) want[i] = force_on(i, host_atoms.data(), host_lists.data());

  DeviceArray<Vector> dev_atoms(q, host_atoms), dev_forces(q, n);
  DeviceArray<int> dev_lists(q, host_lists);
  auto run = [&] {
    const Vector *atoms = dev_atoms.get();
    const int *lists = dev_lists.get();
    Vector *forces = dev_forces.get();
    q.parallel_for(covering(n, 128), [=](sycl::nd_item<1> item) {
      const int i = item.get_global_id(0);
      if (i < n) forces[i] = force_on(i, atoms, lists);
    });
  };
  auto check = [&] {
    return bench::near(scalars<double>(dev_forces.read()), scalars<double>(want), 1e-9);
  };
  return bench::measure(q, [&] { dev_forces.poison(); }, run, check);
}

// A particle system, updated in place in an array of structs: some particles bounce, and some
// expire. Explicit fmas fix the rounding, so the same ones do on the host.
static Result particles(sycl::queue &q, int n, int steps) {
  struct Particle {
    float x, y, z, vx, vy, vz, life;
  };
  const float dt = 0.05f, gravity = -9.8f;
  auto advance = [=](Particle &p) {
    p.life -= dt;
    if (p.life <= 0) {
      p = {0, 1, 0, p.vz, 4, -p.vx, 2};
      return;
    }
    p.vy = sycl::fma(gravity, dt, p.vy);
    p.x = sycl::fma(p.vx, dt, p.x);
    p.y = sycl::fma(p.vy, dt, p.y);
    p.z = sycl::fma(p.vz, dt, p.z);
    if (p.y < 0) {
      p.y = -p.y;
      p.vy *= -0.7f;
    }
  };
  Random random(23);
  vector<Particle> start(n);
  for (Particle &p : start)
    p = {random.between(-1, 1), random.between(0, 2),  random.between(-1, 1), random.between(-2, 2),
         random.between(-4, 4), random.between(-2, 2), random.between(0, 2)};
  vector<Particle> stepped = start;
  for (Particle &p : stepped)
    for (int step = 0; step < steps; ++step) advance(p);
  const auto want = scalars<float>(stepped);

  DeviceArray<Particle> dev_particles(q, n);
  auto run = [&] {
    Particle *all = dev_particles.get();
    for (int step = 0; step < steps; ++step)
      q.parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) { advance(all[i]); });
  };
  auto check = [&] { return bench::near(scalars<float>(dev_particles.read()), want, 1e-5); };
  return bench::measure(q, [&] { dev_particles.write(start); }, run, check);
}

// The reference for fft: the textbook recursion.
static void host_fft(const sycl::float2 *in, int stride, std::complex<double> *out, int n) {
  if (n == 1) {
    *out = {in->x(), in->y()};
    return;
  }
  host_fft(in, 2 * stride, out, n / 2);
  host_fft(in + stride, 2 * stride, out + n / 2, n / 2);
  for (int k = 0; k < n / 2; ++k) {
    const auto even = out[k], odd = std::polar(1.0, -2 * M_PI * k / n) * out[k + n / 2];
    out[k] = even + odd;
    out[k + n / 2] = even - odd;
  }
}

// A batch of radix-2 Stockham transforms on float2, one launch per pass. n is a power of two.
static Result fft(sycl::queue &q, int n, int batch) {
  Random random(24);
  vector<sycl::float2> start(size_t(n) * batch);
  for (sycl::float2 &z : start) z = {random.between(-1, 1), random.between(-1, 1)};
  vector<std::complex<double>> spectra(start.size());
  for (int row = 0; row < batch; ++row) host_fft(&start[row * n], 1, &spectra[row * n], n);
  const auto want = scalars<double>(spectra);

  DeviceArray<sycl::float2> even(q, start.size()), odd(q, start.size());
  auto reset = [&] {
    even.write(start);
    odd.poison();
  };
  DeviceArray<sycl::float2> *result = nullptr;
  auto run = [&] {
    sycl::float2 *in = even.get(), *out = odd.get();
    for (int span = 1; span < n; span *= 2) {
      q.parallel_for(sycl::range<2>(batch, n / 2), [=](sycl::id<2> at) {
        const int base = at[0] * n, i = at[1], k = i & (span - 1);
        const float angle = -float(M_PI) * k / span, c = sycl::cos(angle), s = sycl::sin(angle);
        const sycl::float2 a = in[base + i], b = in[base + i + n / 2];
        const sycl::float2 turned(b.x() * c - b.y() * s, b.x() * s + b.y() * c);
        out[base + 2 * i - k] = a + turned;
        out[base + 2 * i - k + span] = a - turned;
      });
      std::swap(in, out);
    }
    result = in == even.get() ? &even : &odd;
  };
  auto check = [&] { return bench::near(scalars<float>(result->read()), want, 2e-3); };
  return bench::measure(q, reset, run, check);
}

// Counts random points inside a circle: a grid-stride loop around a 64-bit counter-based
// generator, then one atomic per group.
static Result monte_carlo(sycl::queue &q, size_t samples) {
  auto is_inside = [](uint64_t sample) {
    uint64_t bits = (sample + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
    const float x = uint32_t(bits >> 40) * 0x1p-24f, y = uint32_t(bits & 0xffffff) * 0x1p-24f;
    return sycl::fma(x, x, y * y) < 1;
  };
  uint32_t want = 0;
  for (size_t i = 0; i < samples; ++i) want += is_inside(i);

  DeviceArray<uint32_t> dev_total(q, 1);
  auto run = [&] {
    uint32_t *total = dev_total.get();
    q.parallel_for(sycl::nd_range<1>(120 * 256, 256), [=](sycl::nd_item<1> item) {
      uint32_t hits = 0;
      for (size_t i = item.get_global_id(0); i < samples; i += item.get_global_range(0))
        if (is_inside(i)) ++hits;
      hits = sycl::reduce_over_group(item.get_group(), hits, sycl::plus<uint32_t>());
      if (item.get_group().leader()) DeviceAtomic<uint32_t>(*total).fetch_add(hits);
    });
  };
  auto check = [&] { return bench::same(dev_total.read(), {want}); };
  return bench::measure(q, [&] { dev_total.zero(); }, run, check);
}
