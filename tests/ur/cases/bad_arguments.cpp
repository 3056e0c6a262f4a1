// Sweeps over the whole API, and over every kind of handle.

#include "../fixture.hpp"

namespace test {

template <class T, class = void> constexpr bool is_complete = false;
template <class T> constexpr bool is_complete<T, std::void_t<decltype(sizeof(T))>> = true;
template <class T, class Target = std::remove_pointer_t<T>>
constexpr bool is_handle = std::is_class_v<Target> && !is_complete<Target>;

struct Zeros {
  template <class T> static T make() { return T{}; }
};

// Handles that point nowhere, beside pointers that are valid.
struct MadeUpHandles {
  template <class T> static T make() {
    alignas(64) static thread_local char zeroed[256];
    if constexpr (is_handle<T>)
      return reinterpret_cast<T>(0x1230);
    else if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>)
      return static_cast<T>(std::memset(zeroed, 0, sizeof zeroed));
    else
      return T{};
  }
};

// The calls that take no handle, or only an optional one.
inline bool needs_no_handle(const std::string &name) {
  return name == "urLoaderInit" || name == "urLoaderTearDown" || name == "urAdapterGet" ||
         name == "urLoaderConfigCreate";
}

void expect_rejected(const std::string &name, ur_result_t result) {
  if (is_unsupported(name))
    EXPECT_EQ(result, UR_RESULT_ERROR_UNSUPPORTED_FEATURE) << name;
  else
    EXPECT_TRUE(result != UR_RESULT_SUCCESS && result != UR_RESULT_ERROR_UNKNOWN &&
                result != UR_RESULT_ERROR_UNSUPPORTED_FEATURE)
        << name << " gave " << result;
  EXPECT_EQ(cause_of(result).rfind(name + ": ", 0), 0u) << name << ": " << cause_of(result);
}

template <class Source> void sweep() {
#define FUNCTION(name)                                                                             \
  if (!needs_no_handle(#name))                                                                     \
    expect_rejected(#name, name.call_with<Source>());
#include "functions.inc"
#undef FUNCTION
}

TEST(EveryFunction, RejectsNullArgumentsAndNamesItselfInTheCause) { sweep<Zeros>(); }

TEST(EveryFunction, RejectsMadeUpHandles) { sweep<MadeUpHandles>(); }

// So a test that covers the headers covers the library.
TEST(EveryFunction, ThatIsExportedIsInAHeader) {
  std::string declared;
  for (const Tally *tally : tallies())
    declared += std::string(tally->name) + "\n";
  FILE *exports = popen("nm --dynamic --defined-only --format=just-symbols '" ADAPTER "'", "r");
  size_t api_functions = 0;
  for (char line[256]; fgets(line, sizeof line, exports);) {
    const std::string name = line;
    if (name.rfind("ursa", 0) == 0 || name.rfind("cl", 0) == 0 || contains(name, "ProcAddrTable") ||
        contains(name, "__jit_debug_"))
      continue;
    EXPECT_TRUE(contains(declared, line)) << name;
    ++api_functions;
  }
  EXPECT_EQ(pclose(exports), 0);
  EXPECT_EQ(api_functions, tallies().size());
}

using Handles = Fixture;

TEST_F(Handles, AReleasedOneGetsItsTypesCode) {
  ur_context_handle_t gone;
  OK(urContextCreate(1, &device, nullptr, &gone));
  ur_queue_handle_t gone_queue;
  OK(urQueueCreate(gone, device, nullptr, &gone_queue));
  ur_event_handle_t event;
  OK(urEnqueueEventsWait(gone_queue, 0, nullptr, &event));
  ur_mem_handle_t buffer;
  OK(urMemBufferCreate(gone, 0, 4, nullptr, &buffer));
  Bytes il = module("arithmetic");
  ur_program_handle_t program;
  OK(urProgramCreateWithIL(gone, il.data(), il.size(), nullptr, &program));
  OK(urProgramBuild(gone, program, nullptr));
  ur_kernel_handle_t kernel;
  OK(urKernelCreate(program, "scale", &kernel));

  OK(urKernelRelease(kernel));
  FAILS(INVALID_KERNEL, urKernelRetain(kernel));
  OK(urProgramRelease(program));
  FAILS(INVALID_PROGRAM, urProgramBuild(gone, program, nullptr));
  OK(urMemRelease(buffer));
  FAILS(INVALID_MEM_OBJECT, urMemRelease(buffer));
  OK(urEventRelease(event));
  FAILS(INVALID_EVENT, urEventWait(1, &event));
  FAILS(INVALID_EVENT_WAIT_LIST, urEnqueueEventsWait(queue, 1, &event, nullptr));
  OK(urQueueRelease(gone_queue));
  FAILS(INVALID_QUEUE, urQueueFinish(gone_queue));
  OK(urContextRelease(gone));
  FAILS(INVALID_CONTEXT, urContextRelease(gone));
}

TEST_F(Handles, OneOfAnotherTypeOrOffByAWordIsRejected) {
  FAILS(INVALID_QUEUE, urQueueFinish(reinterpret_cast<ur_queue_handle_t>(context)));
  FAILS(INVALID_CONTEXT, urContextRetain(reinterpret_cast<ur_context_handle_t>(queue)));
  FAILS(INVALID_DEVICE, urDeviceRetain(reinterpret_cast<ur_device_handle_t>(platform)));
  char *inside = reinterpret_cast<char *>(queue) + 8;
  FAILS(INVALID_QUEUE, urQueueFinish(reinterpret_cast<ur_queue_handle_t>(inside)));
}

TEST_F(Handles, AStaleOneIsNotReusedSoon) {
  ur_event_handle_t stale, fresh;
  OK(urEnqueueEventsWait(queue, 0, nullptr, &stale));
  OK(urEventRelease(stale));
  for (int i = 0; i < 200; ++i) {
    OK(urEnqueueEventsWait(queue, 0, nullptr, &fresh));
    CHECK(fresh != stale);
    OK(urEventRelease(fresh));
  }
}

TEST_F(Handles, StartWithTheWholeDispatchTable) {
  const ur_dditable_t *tables = *reinterpret_cast<ur_dditable_t **>(queue);
  OK(tables->Queue.pfnFinish(queue));
  uint64_t now = 0;
  OK(tables->Device.pfnGetGlobalTimestamps(device, &now, nullptr));
  CHECK(now > 0);
}

TEST_F(Handles, ANullPointerIsReportedBeforeANullHandle) {
  FAILS(INVALID_NULL_POINTER, urQueueCreate(nullptr, nullptr, nullptr, nullptr));
  FAILS(INVALID_NULL_POINTER, urKernelCreate(nullptr, nullptr, nullptr));
}

} // namespace test
