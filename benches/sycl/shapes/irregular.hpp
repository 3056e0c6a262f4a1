// Graphs, searches and data mining.
#pragma once

#include "common.hpp"

// Breadth-first search of a random graph, a level per launch, until the host reads that nothing
// changed.
static Result bfs(sycl::queue &q, int nodes) {
  Random random(28);
  vector<int> host_starts{0}, host_edges;
  for (int node = 0; node < nodes; ++node) {
    for (int left = 1 + random.below(11); left > 0; --left) host_edges.push_back(random.below(nodes));
    host_starts.push_back(int(host_edges.size()));
  }
  vector<int> start(nodes, -1);
  start[0] = 0;
  vector<int> want = start, order{0};
  for (size_t next = 0; next < order.size(); ++next)
    for (int node = order[next], k = host_starts[node]; k < host_starts[node + 1]; ++k)
      if (want[host_edges[k]] < 0) {
        want[host_edges[k]] = want[node] + 1;
        order.push_back(host_edges[k]);
      }

  DeviceArray<int> dev_starts(q, host_starts), dev_edges(q, host_edges);
  DeviceArray<int> dev_levels(q, nodes), dev_changed(q, 1);
  auto run = [&] {
    const int *starts = dev_starts.get(), *edges = dev_edges.get();
    int *levels = dev_levels.get(), *changed = dev_changed.get();
    for (int level = 0, going = 1; going; ++level) {
      q.memset(changed, 0, sizeof(int));
      q.parallel_for(covering(nodes, 256), [=](sycl::nd_item<1> item) {
        const int node = item.get_global_id(0);
        if (node >= nodes || levels[node] != level) return;
        // Items that race to a node all write the same values.
        for (int k = starts[node]; k < starts[node + 1]; ++k) {
          const int neighbour = edges[k];
          if (levels[neighbour] < 0) {
            levels[neighbour] = level + 1;
            *changed = 1;
          }
        }
      });
      q.copy(changed, &going, 1).wait();
    }
  };
  auto check = [&] { return bench::same(dev_levels.read(), want); };
  return bench::measure(q, [&] { dev_levels.write(start); }, run, check);
}

// A lower bound in one sorted table for each of many keys: dependent gathers.
static Result binary_search(sycl::queue &q, int entries, int queries) {
  Random random(29);
  auto host_table = random.integers<uint32_t>(entries, 1000);
  std::partial_sum(host_table.begin(), host_table.end(), host_table.begin());
  const auto host_keys = random.integers<uint32_t>(queries, host_table.back());
  vector<int> want;
  for (uint32_t key : host_keys)
    want.push_back(std::lower_bound(host_table.begin(), host_table.end(), key) - host_table.begin());

  DeviceArray<uint32_t> dev_table(q, host_table), dev_keys(q, host_keys);
  DeviceArray<int> dev_places(q, queries);
  auto run = [&] {
    const uint32_t *table = dev_table.get(), *keys = dev_keys.get();
    int *places = dev_places.get();
    q.parallel_for(sycl::range<1>(queries), [=](sycl::id<1> i) {
      const uint32_t key = keys[i];
      int low = 0, high = entries;
      while (low < high) {
        const int middle = low + (high - low) / 2;
        if (table[middle] < key)
          low = middle + 1;
        else
          high = middle;
      }
      places[i] = low;
    });
  };
  auto check = [&] { return bench::same(dev_places.read(), want); };
  return bench::measure(q, [&] { dev_places.poison(); }, run, check);
}

// The assignment step of k-means, on points stored feature by feature. Coordinates are small
// integers, so distances are exact.
static Result kmeans(sycl::queue &q, int n, int features, int clusters) {
  auto nearest_centre = [=](const float *points, const float *centres, int point) {
    int nearest = 0;
    float least = INFINITY;
    for (int c = 0; c < clusters; ++c) {
      float distance = 0;
      for (int f = 0; f < features; ++f) {
        const float difference = points[f * n + point] - centres[c * features + f];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        nearest = c;
      }
    }
    return nearest;
  };
  Random random(30);
  const auto host_points = random.integers<float>(size_t(n) * features, 256);
  const auto host_centres = random.integers<float>(clusters * features, 256);
  vector<int> want(n);
  for (int i = 0; i < n; ++i) want[i] = nearest_centre(host_points.data(), host_centres.data(), i);

  DeviceArray<float> dev_points(q, host_points), dev_centres(q, host_centres);
  DeviceArray<int> dev_labels(q, n);
  auto run = [&] {
    const float *points = dev_points.get(), *centres = dev_centres.get();
    int *labels = dev_labels.get();
    q.parallel_for(covering(n, 256), [=](sycl::nd_item<1> item) {
      const int point = item.get_global_id(0);
      if (point < n) labels[point] = nearest_centre(points, centres, point);
    });
  };
  auto check = [&] { return bench::same(dev_labels.read(), want); };
  return bench::measure(q, [&] { dev_labels.poison(); }, run, check);
}

// All shortest paths: one short launch for each intermediate node. Row and column k do not change
// in launch k, so updating in place is free of races.
static Result floyd_warshall(sycl::queue &q, int n) {
  auto shorten = [n](uint32_t *lengths, int from, int to, int via) {
    const uint32_t detour = lengths[from * n + via] + lengths[via * n + to];
    if (detour < lengths[from * n + to]) lengths[from * n + to] = detour;
  };
  auto start = Random(31).integers<uint32_t>(n * n, 10'000);
  for (int i = 0; i < n; ++i) start[i * n + i] = 0;
  vector<uint32_t> want = start;
  for (int via = 0; via < n; ++via)
    for (int from = 0; from < n; ++from)
      for (int to = 0; to < n; ++to) shorten(want.data(), from, to, via);

  DeviceArray<uint32_t> dev_lengths(q, start.size());
  auto run = [&] {
    uint32_t *lengths = dev_lengths.get();
    for (int via = 0; via < n; ++via)
      q.parallel_for(sycl::range<2>(n, n),
                     [=](sycl::id<2> at) { shorten(lengths, at[0], at[1], via); });
  };
  auto check = [&] { return bench::same(dev_lengths.read(), want); };
  return bench::measure(q, [&] { dev_lengths.write(start); }, run, check);
}
