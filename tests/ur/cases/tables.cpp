// The adapter's tables, for a program that opens it itself and for each release of the loader.

#include <map>

#include "../fixture.hpp"

namespace test {

using Getter = ur_result_t(ur_api_version_t, void *);

Getter *getter(const std::string &table) {
  return exported<Getter>(("urGet" + table + "ProcAddrTable").c_str());
}

// Loads a stand-in, and gives the function with which it makes calls of its own.
auto caller_in(const char *library) {
  void *function = dlsym(dlopen(library, RTLD_NOW), "call_getter");
  return reinterpret_cast<int (*)(Getter *, int, void *)>(function);
}

struct TableSizes {
  const char *name;
  // In 2025.3, 2026.0, 2026.1.1 and 2026.2.
  size_t slots[4];
};

// In the order of ur_dditable_t.
const TableSizes table_sizes[] = {
    {"Adapter", {7, 7, 7, 7}},
    {"Platform", {6, 6, 6, 6}},
    {"Context", {7, 7, 7, 7}},
    {"Event", {8, 8, 8, 8}},
    {"EventExp", {0, 0, 0, 1}},
    {"Program", {14, 14, 14, 14}},
    {"ProgramExp", {3, 4, 4, 4}},
    {"Kernel", {17, 17, 17, 13}},
    {"Queue", {8, 8, 8, 8}},
    {"QueueExp", {0, 4, 5, 5}},
    {"Sampler", {6, 6, 6, 6}},
    {"Mem", {10, 10, 10, 10}},
    {"PhysicalMem", {4, 4, 4, 4}},
    {"Enqueue", {26, 26, 26, 25}},
    {"EnqueueExp", {8, 10, 10, 10}},
    {"USM", {9, 9, 9, 9}},
    {"USMExp", {12, 12, 12, 14}},
    {"BindlessImagesExp", {23, 23, 23, 23}},
    {"CommandBufferExp", {22, 22, 22, 23}},
    {"GraphExp", {0, 6, 10, 10}},
    {"IPCExp", {0, 4, 4, 11}},
    {"MemoryExportExp", {3, 3, 3, 3}},
    {"UsmP2PExp", {3, 3, 3, 3}},
    {"VirtualMem", {7, 7, 7, 7}},
    {"Device", {9, 9, 9, 9}},
    {"DeviceExp", {0, 1, 1, 1}},
};

// Upstream's loader of one release. A process has one release, so each runs in a child.
struct StandInLoader {
  std::vector<void *> slots;
  std::map<std::string, size_t> starts;

  // `grown` names a table that has one more slot than in the release.
  explicit StandInLoader(int release, const std::string &grown = "") {
    size_t total = 0;
    for (const TableSizes &table : table_sizes)
      if (table.slots[release]) {
        starts[table.name] = total;
        total += table.slots[release] + (table.name == grown);
      }
    slots.resize(total);
  }

  // Calls the getters in alphabetical order, as upstream does.
  bool load(const char *library = BUILD_DIR "/libur_loader_stand_in.so") {
    auto *call = caller_in(library);
    for (const auto &[table, start] : starts)
      if (call(getter(table), UR_API_VERSION_CURRENT, &slots[start]) != UR_RESULT_SUCCESS)
        return false;
    return true;
  }

  template <class... Arguments>
  ur_result_t call(const char *table, size_t slot, Arguments... arguments) {
    return reinterpret_cast<ur_result_t (*)(Arguments...)>(slots[starts[table] + slot])(
        arguments...);
  }
};

// ur_exp_kernel_arg_properties_t
struct LaunchArgument {
  ur_base_desc_t base;
  uint32_t kind, index;
  size_t size;
  const void *value;
  uint32_t access;
};

// Builds and launches through the calls that changed after 2025.3.
struct LaterRelease : Fixture {
  StandInLoader loader;

  explicit LaterRelease(int release) : loader(release) { CHECK(loader.load()); }

  void TestBody() override {
    SetUp();
    CHECK(std::memcmp(*reinterpret_cast<void **>(queue), loader.slots.data(),
                      loader.slots.size() * sizeof(void *)) == 0);
    ur_program_handle_t program = make_program("arithmetic");
    OK(loader.call("ProgramExp", 1, program, 1u, &device, 0u, "-O2"));
    CHECK(query_text(urProgramGetBuildInfo, program, device, UR_PROGRAM_BUILD_INFO_OPTIONS) ==
          "-O2");
    uint32_t *data = make_usm({1, 2, 3}), factor = 5;
    const LaunchArgument arguments[] = {{{}, 1, 0, 8, data}, {{}, 0, 1, 4, &factor}};
    const size_t items = 3;
    OK(loader.call("EnqueueExp", 0, queue, make_kernel(program, "scale"), 1u, nullptr, &items,
                   nullptr, 2u, arguments, nullptr, 0u, nullptr, nullptr));
    CHECK(read(data, 3) == Words{5, 10, 15});
    bool is_capturing = true, has_graphs = true;
    OK(loader.call("QueueExp", 3, queue, &is_capturing));
    OK(loader.call("Device", 1, device, 0x2080, sizeof has_graphs, &has_graphs, nullptr));
    CHECK(!is_capturing && !has_graphs);
    FAILS(UNSUPPORTED_FEATURE, loader.call("GraphExp", 0, context, nullptr));
    TearDown();
  }
};

[[noreturn]] void exit_with_verdict() { std::exit(testing::Test::HasFailure()); }

TEST(Tables, EachLaterReleaseIsRecognisedAndServed) {
  for (int release : {1, 2, 3})
    EXPECT_EXIT((LaterRelease(release).TestBody(), exit_with_verdict()), testing::ExitedWithCode(0),
                "");
}

TEST(Tables, TheLoaderOfOurHeadersReleaseGetsItsLayout) {
  StandInLoader loader(0);
  CHECK(loader.load());
  CHECK(loader.slots.size() * sizeof(void *) == sizeof(ur_dditable_t));
  CHECK(loader.slots.back() == exported<void>("urDeviceGetGlobalTimestamps"));
}

void expect_refusal(bool is_loaded) {
  uint32_t adapters = 1;
  CHECK(!is_loaded);
  OK(urAdapterGet(0, nullptr, &adapters));
  CHECK(adapters == 0);
  exit_with_verdict();
}

// The first getters cannot see the growth of a late table.
TEST(Tables, AnUnknownLayoutGetsOneLineAndNoAdapter) {
  for (const char *grown : {"Program", "VirtualMem"})
    EXPECT_EXIT(expect_refusal(StandInLoader(3, grown).load()), testing::ExitedWithCode(0),
                "ursa: this oneAPI release is not one");
}

TEST(Tables, ARevisionWithTheOffsetsOfAReleaseButOtherSlotsGetsNoAdapter) {
  for (int release : {0, 1})
    EXPECT_EXIT(expect_refusal(StandInLoader(release).load(BUILD_DIR "/libur_loader_between.so")),
                testing::ExitedWithCode(0), "ursa: this oneAPI release is not one");
}

void start_under_unknown_sycl() {
  uint32_t adapters = 1;
  CHECK(caller_in(BUILD_DIR "/libsycl.so")(exported<Getter>("urLoaderInit"), 0, nullptr) == 0);
  OK(urAdapterGet(0, nullptr, &adapters));
  CHECK(adapters == 0);
  exit_with_verdict();
}

TEST(Libsycl, OfAnotherReleaseGetsOneLineFromOurLoader) {
  EXPECT_EXIT(start_under_unknown_sycl(), testing::ExitedWithCode(0), "start it with `ursa run");
}

struct BesideSycl : Fixture {
  explicit BesideSycl(const char *library) { caller_in(library); }

  void TestBody() override {
    SetUp();
    CHECK(!query<ur_bool_t>(urContextGetInfo, context, UR_CONTEXT_INFO_USM_FILL2D_SUPPORT));
    uint32_t *data = make_usm(Words(3)), column[] = {4, 5};
    OK(urEnqueueUSMPrefetch(queue, nullptr, 0, 0, 0, nullptr, nullptr));
    OK(urEnqueueUSMMemcpy2D(queue, true, data, 8, column, 4, 4, 2, 0, nullptr, nullptr));
    FAILS(INVALID_SIZE,
          urEnqueueUSMMemcpy2D(queue, true, data, 12, column, 4, 4, 2, 0, nullptr, nullptr));
    CHECK(read(data, 3) == Words{4, 0, 5});
    TearDown();
  }
};

TEST(Libsycl, IsSparedHarmlessRulesButNotBounds) {
  for (const char *library : {BUILD_DIR "/libsycl.so", BUILD_DIR "/libsycl-preview.so"})
    EXPECT_EXIT((BesideSycl(library).TestBody(), exit_with_verdict()), testing::ExitedWithCode(0),
                "");
}

TEST(Tables, AnyOtherCallerGetsOurHeadersLayoutInAnyOrder) {
  for (auto table = std::rbegin(table_sizes); table != std::rend(table_sizes); ++table) {
    std::array<void *, 32> slots{};
    Getter *get = getter(table->name);
    FAILS(INVALID_NULL_POINTER, get(UR_API_VERSION_CURRENT, nullptr));
    FAILS(UNSUPPORTED_VERSION, get(UR_API_VERSION_0_11, slots.data()));
    CHECK((get(UR_API_VERSION_CURRENT, slots.data()) == UR_RESULT_SUCCESS) ==
          (table->slots[0] > 0));
    CHECK(size_t(std::count(slots.begin(), slots.end(), nullptr)) ==
          slots.size() - table->slots[0]);
  }
}

} // namespace test
