// Work-groups that share local memory, or use the group algorithms.
#pragma once

#include "common.hpp"

// Bitonic sort: long strides in global memory, a launch each, then all the short ones in local
// memory. n is a power of two, and at least kBlock.
static Result bitonic_sort(sycl::queue &q, uint32_t n) {
  constexpr uint32_t kGroup = 256, kBlock = 2 * kGroup;
  const auto start = Random(32).integers<uint32_t>(n, UINT32_MAX);
  vector<uint32_t> want = start;
  std::sort(want.begin(), want.end());

  auto order = [](uint32_t &a, uint32_t &b, bool ascending) {
    if ((a > b) == ascending) std::swap(a, b);
  };
  DeviceArray<uint32_t> dev_keys(q, n);
  uint32_t *keys = dev_keys.get();
  const sycl::nd_range<1> pairs(n / 2, kGroup);
  auto merge_globally = [&](uint32_t size, uint32_t stride) {
    q.parallel_for(pairs, [=](sycl::nd_item<1> item) {
      const uint32_t pair = item.get_global_id(0), low = 2 * pair - (pair & (stride - 1));
      order(keys[low], keys[low + stride], (low & size) == 0);
    });
  };
  auto merge_locally = [&](uint32_t first_size, uint32_t last_size) {
    q.submit([&](sycl::handler &h) {
      sycl::local_accessor<uint32_t> block(kBlock, h);
      h.parallel_for(pairs, [=](sycl::nd_item<1> item) {
        const uint32_t local = item.get_local_id(0), base = item.get_group(0) * kBlock;
        block[local] = keys[base + local];
        block[local + kGroup] = keys[base + local + kGroup];
        for (uint32_t size = first_size; size <= last_size; size *= 2)
          for (uint32_t stride = sycl::min(size / 2, kGroup); stride > 0; stride /= 2) {
            sycl::group_barrier(item.get_group());
            const uint32_t low = 2 * local - (local & (stride - 1));
            order(block[low], block[low + stride], ((base + low) & size) == 0);
          }
        sycl::group_barrier(item.get_group());
        keys[base + local] = block[local];
        keys[base + local + kGroup] = block[local + kGroup];
      });
    });
  };
  auto run = [&] {
    merge_locally(2, kBlock);
    for (uint32_t size = 2 * kBlock; size <= n; size *= 2) {
      for (uint32_t stride = size / 2; stride >= kBlock; stride /= 2) merge_globally(size, stride);
      merge_locally(size, size);
    }
  };
  auto check = [&] { return bench::same(dev_keys.read(), want); };
  return bench::measure(q, [&] { dev_keys.write(start); }, run, check);
}

// Needleman-Wunsch scores of two sequences, as a wavefront on two levels: a launch for each
// diagonal of tiles, and a barrier for each diagonal of a tile. n is a multiple of the tile.
static Result alignment(sycl::queue &q, int n) {
  constexpr int kTile = 32, kGap = 2;
  auto best = [](int diagonal, int above, int left, bool match) {
    return sycl::max(diagonal + (match ? 3 : -1), sycl::max(above, left) - kGap);
  };
  Random random(33);
  const auto host_a = random.integers<char>(n, 4), host_b = random.integers<char>(n, 4);
  const int pitch = n + 1;
  vector<int> start(pitch * pitch);
  for (int i = 0; i <= n; ++i) start[i] = start[i * pitch] = -kGap * i;
  vector<int> want = start;
  for (int y = 1; y <= n; ++y)
    for (int x = 1, at = y * pitch + 1; x <= n; ++x, ++at)
      want[at] = best(want[at - pitch - 1], want[at - pitch], want[at - 1],
                      host_a[y - 1] == host_b[x - 1]);

  DeviceArray<char> dev_a(q, host_a), dev_b(q, host_b);
  DeviceArray<int> dev_scores(q, start.size());
  auto fill_tiles = [&](int wave, int first_row, int count) {
    const char *a = dev_a.get(), *b = dev_b.get();
    int *scores = dev_scores.get();
    q.submit([&](sycl::handler &h) {
      sycl::local_accessor<int, 2> tile(sycl::range<2>(kTile + 1, kTile + 1), h);
      h.parallel_for(sycl::nd_range<1>(count * kTile, kTile), [=](sycl::nd_item<1> item) {
        const int t = item.get_local_id(0), row = first_row + item.get_group(0);
        const int top = row * kTile, left = (wave - row) * kTile;
        int *corner = scores + top * pitch + left;
        if (t == 0) tile[0][0] = *corner;
        tile[0][t + 1] = corner[t + 1];
        tile[t + 1][0] = corner[(t + 1) * pitch];
        sycl::group_barrier(item.get_group());
        for (int diagonal = 0; diagonal < 2 * kTile - 1; ++diagonal) {
          const int y = diagonal - t;
          if (y >= 0 && y < kTile)
            tile[y + 1][t + 1] =
                best(tile[y][t], tile[y][t + 1], tile[y + 1][t], a[top + y] == b[left + t]);
          sycl::group_barrier(item.get_group());
        }
        for (int y = 1; y <= kTile; ++y) corner[y * pitch + t + 1] = tile[y][t + 1];
      });
    });
  };
  auto run = [&] {
    const int tiles = n / kTile;
    for (int wave = 0; wave < 2 * tiles - 1; ++wave) {
      const int first_row = std::max(0, wave - tiles + 1);
      fill_tiles(wave, first_row, std::min(wave, tiles - 1) - first_row + 1);
    }
  };
  auto check = [&] { return bench::same(dev_scores.read(), want); };
  return bench::measure(q, [&] { dev_scores.write(start); }, run, check);
}

// Softmax of each row of a matrix, a work-group per row, with two group reductions.
static Result softmax(sycl::queue &q, int rows, int cols) {
  constexpr int kGroup = 128;
  const auto host_in = Random(34).floats(size_t(rows) * cols, -8, 8);
  vector<double> want(host_in.size());
  for (int row = 0; row < rows; ++row) {
    double sum = 0;
    for (int i = row * cols; i < (row + 1) * cols; ++i) sum += want[i] = std::exp(double(host_in[i]));
    for (int i = row * cols; i < (row + 1) * cols; ++i) want[i] /= sum;
  }

  DeviceArray<float> dev_in(q, host_in), dev_out(q, want.size());
  auto run = [&] {
    const float *all_in = dev_in.get();
    float *all_out = dev_out.get();
    q.parallel_for(sycl::nd_range<1>(rows * kGroup, kGroup), [=](sycl::nd_item<1> item) {
      const auto group = item.get_group();
      const int local = item.get_local_id(0), step = item.get_local_range(0);
      const float *in = all_in + item.get_group(0) * cols;
      float *out = all_out + item.get_group(0) * cols;

      float most = -INFINITY, sum = 0;
      for (int i = local; i < cols; i += step) most = sycl::fmax(most, in[i]);
      most = sycl::reduce_over_group(group, most, sycl::maximum<float>());
      for (int i = local; i < cols; i += step) sum += out[i] = sycl::exp(in[i] - most);
      const float scale = 1 / sycl::reduce_over_group(group, sum, sycl::plus<float>());
      for (int i = local; i < cols; i += step) out[i] *= scale;
    });
  };
  auto check = [&] { return bench::near(dev_out.read(), want, 0, 1e-5); };
  return bench::measure(q, [&] { dev_out.poison(); }, run, check);
}

// Keeps the indices of the values above a threshold: a scan places them within a group, and one
// atomic per group claims its part of the output.
static Result compact(sycl::queue &q, int n) {
  constexpr int kGroup = 256;
  const float threshold = 0.6f;
  const auto host_in = Random(35).floats(n, 0, 1);
  vector<int> want(n);
  for (int i = 0; i < n; ++i) want[i] = host_in[i] > threshold;

  DeviceArray<float> dev_in(q, host_in);
  DeviceArray<int> dev_kept(q, n), dev_count(q, 1);
  auto reset = [&] {
    dev_kept.poison();
    dev_count.zero();
  };
  auto run = [&] {
    const float *in = dev_in.get();
    int *kept = dev_kept.get(), *count = dev_count.get();
    q.parallel_for(covering(n, kGroup), [=](sycl::nd_item<1> item) {
      const auto group = item.get_group();
      const int i = item.get_global_id(0), keep = i < n && in[i] > threshold;
      const int place = sycl::exclusive_scan_over_group(group, keep, sycl::plus<int>());
      int base = 0;
      if (item.get_local_id(0) == kGroup - 1) base = DeviceAtomic<int>(*count).fetch_add(place + keep);
      base = sycl::group_broadcast(group, base, kGroup - 1);
      if (keep) kept[base + place] = i;
    });
  };
  // Groups claim their parts in any order, so count how often each index was kept.
  auto check = [&] {
    const int count = std::clamp(dev_count.read()[0], 0, n);
    const vector<int> &kept = dev_kept.read();
    vector<int> times(n);
    for (int k = 0; k < count; ++k) {
      if (kept[k] < 0 || kept[k] >= n) return false;
      ++times[kept[k]];
    }
    return bench::same(times, want);
  };
  return bench::measure(q, reset, run, check);
}
