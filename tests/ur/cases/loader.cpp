// The loader's own calls, the adapter and the platform.

#include "../fixture.hpp"

namespace test {

// Collects the log while it lives.
struct Log {
  ur_adapter_handle_t adapter;
  std::string text;

  explicit Log(ur_logger_level_t level) {
    OK(urAdapterGet(1, &adapter, nullptr));
    auto append = [](ur_logger_level_t, const char *line, void *log) {
      static_cast<Log *>(log)->text += line + std::string("\n");
    };
    OK(urAdapterSetLoggerCallback(adapter, append, this, level));
  }

  ~Log() {
    urAdapterSetLoggerCallbackLevel(adapter, UR_LOGGER_LEVEL_QUIET);
    urAdapterRelease(adapter);
  }
};

std::string address_text(const void *handle) {
  char text[32];
  snprintf(text, sizeof text, "%p", handle);
  return text;
}

TEST(Loader, AConfigIsCountedAndKnowsItsLayers) {
  FAILS(INVALID_NULL_POINTER, urLoaderConfigCreate(nullptr));
  ur_loader_config_handle_t config;
  OK(urLoaderConfigCreate(&config));
  OK(urLoaderConfigRetain(config));
  CHECK(query<uint32_t>(urLoaderConfigGetInfo, config, UR_LOADER_CONFIG_INFO_REFERENCE_COUNT) == 2);
  std::string layers =
      query_text(urLoaderConfigGetInfo, config, UR_LOADER_CONFIG_INFO_AVAILABLE_LAYERS);
  for (const char *layer :
       {"UR_LAYER_FULL_VALIDATION", "UR_LAYER_PARAMETER_VALIDATION", "UR_LAYER_BOUNDS_CHECKING",
        "UR_LAYER_LEAK_CHECKING", "UR_LAYER_LIFETIME_VALIDATION"}) {
    CHECK(contains(layers, layer));
    OK(urLoaderConfigEnableLayer(config, layer));
  }
  FAILS(LAYER_NOT_PRESENT, urLoaderConfigEnableLayer(config, "UR_LAYER_CAKE"));
  OK(urLoaderConfigSetMockingEnabled(config, false));
  FAILS(UNSUPPORTED_FEATURE, urLoaderConfigSetMockingEnabled(config, true));
  OK(urLoaderConfigRelease(config));
  OK(urLoaderConfigRelease(config));
  FAILS(INVALID_ARGUMENT, urLoaderInit(0, config));
}

TEST(Loader, InitAndTearDownNest) {
  FAILS(INVALID_ENUMERATION, urLoaderInit(UR_DEVICE_INIT_FLAGS_MASK, nullptr));
  OK(urLoaderInit(0, nullptr));
  OK(urLoaderInit(UR_DEVICE_INIT_FLAG_CPU, nullptr));
  OK(urLoaderTearDown());
  OK(urLoaderTearDown());
  FAILS(UNINITIALIZED, urLoaderTearDown());
}

TEST(Loader, LeakCheckingReportsEachLiveHandle) {
  ur_loader_config_handle_t leaked, released;
  OK(urLoaderConfigCreate(&leaked));
  OK(urLoaderConfigCreate(&released));
  OK(urLoaderConfigEnableLayer(released, "UR_LAYER_LEAK_CHECKING"));
  OK(urLoaderInit(0, released));
  OK(urLoaderConfigRelease(released));
  Log log(UR_LOGGER_LEVEL_ERROR);
  OK(urLoaderTearDown());
  CHECK(contains(log.text, ("loader config " + address_text(leaked)).c_str()));
  CHECK(contains(log.text, ("adapter " + address_text(log.adapter)).c_str()));
  CHECK(!contains(log.text, address_text(released).c_str()));
  OK(urLoaderConfigRelease(leaked));
}

TEST(Loader, TheTraceGivesEachCallItsPlaceAndItsResult) {
  ur_loader_config_handle_t config;
  OK(urLoaderConfigCreate(&config));
  auto here = [](void *) { return ur_code_location_t{"main", "app.cpp", 12, 1}; };
  OK(urLoaderConfigSetCodeLocationCallback(config, here, nullptr));
  OK(urLoaderInit(0, config));
  Log log(UR_LOGGER_LEVEL_DEBUG);
  OK(urLoaderConfigRelease(config));
  CHECK(contains(log.text, "urLoaderConfigRelease at app.cpp:12 -> UR_RESULT_SUCCESS"));
  OK(urAdapterSetLoggerCallbackLevel(log.adapter, UR_LOGGER_LEVEL_INFO));
  FAILS(INVALID_NULL_HANDLE, urQueueFlush(nullptr));
  CHECK(contains(log.text, "the queue handle is null"));
  OK(urLoaderTearDown());
  CHECK(!contains(log.text, "urLoaderTearDown"));
}

using Adapter = Fixture;

TEST_F(Adapter, IsCountedAndReportsOpenCl) {
  uint32_t count = 0;
  OK(urAdapterGet(0, nullptr, &count));
  CHECK(count == 1);
  FAILS(INVALID_SIZE, urAdapterGet(0, &adapter, nullptr));
  CHECK(query<ur_backend_t>(urAdapterGetInfo, adapter, UR_ADAPTER_INFO_BACKEND) ==
        UR_BACKEND_OPENCL);
  OK(urAdapterRetain(own(adapter, urAdapterRelease)));
  CHECK(query<uint32_t>(urAdapterGetInfo, adapter, UR_ADAPTER_INFO_REFERENCE_COUNT) == 2);
}

TEST_F(Adapter, KeepsTheSpecificCauseOfTheLastError) {
  ur_kernel_handle_t kernel = make_kernel(build("arithmetic"), "scale");
  const uint64_t wide = 3;
  FAILS(INVALID_KERNEL_ARGUMENT_SIZE, urKernelSetArgValue(kernel, 1, sizeof wide, nullptr, &wide));
  const char *cause;
  int32_t code;
  OK(urAdapterGetLastError(adapter, &cause, &code));
  EXPECT_STREQ(cause, "urKernelSetArgValue: argument 1 of kernel scale takes 4 bytes, got 8");
  CHECK(code == UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
}

using Platform = Fixture;

TEST_F(Platform, NamesItself) {
  CHECK(query_text(urPlatformGetInfo, platform, UR_PLATFORM_INFO_NAME) == "Ursa");
  CHECK(query<ur_platform_backend_t>(urPlatformGetInfo, platform, UR_PLATFORM_INFO_BACKEND) ==
        UR_PLATFORM_BACKEND_OPENCL);
  CHECK(query<ur_adapter_handle_t>(urPlatformGetInfo, platform, UR_PLATFORM_INFO_ADAPTER) ==
        adapter);
  ur_api_version_t version;
  OK(urPlatformGetApiVersion(platform, &version));
  CHECK(version == UR_MAKE_VERSION(0, 12));
  FAILS(INVALID_VALUE, urPlatformGet(adapter, 0, nullptr, nullptr));
}

TEST_F(Platform, AQueryChecksItsBufferAndLeavesTheRestAlone) {
  char name[8] = "#######";
  size_t size = 0;
  FAILS(INVALID_SIZE, urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME, 4, name, nullptr));
  FAILS(INVALID_SIZE, urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME, 0, name, nullptr));
  FAILS(INVALID_NULL_POINTER,
        urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME, 8, nullptr, &size));
  FAILS(INVALID_NULL_POINTER,
        urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME, 0, nullptr, nullptr));
  FAILS(INVALID_ENUMERATION,
        urPlatformGetInfo(platform, UR_PLATFORM_INFO_FORCE_UINT32, 0, nullptr, &size));
  CHECK(name[0] == '#');
  OK(urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME, sizeof name, name, &size));
  CHECK(size == 5 && std::memcmp(name, "Ursa\0##", 8) == 0);
}

TEST_F(Platform, ItsBackendOptionsAreOnesThatCompileTakes) {
  const char *option;
  for (const char *level : {"", "-O0", "-O1", "-O2", "-O3"}) {
    OK(urPlatformGetBackendOption(platform, level, &option));
    OK(urProgramCompile(context, make_program("arithmetic"), option));
  }
  FAILS(INVALID_VALUE, urPlatformGetBackendOption(platform, "-Ofancy", &option));
}

} // namespace test
