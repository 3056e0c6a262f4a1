// Devices and contexts. ctest sets URSA_THREADS=2, so that there is always something to partition.

#include "../fixture.hpp"

namespace test {

struct Device : Fixture {
  using Entries = std::vector<ur_device_partition_property_t>;

  ur_result_t partition(const Entries &entries, std::vector<ur_device_handle_t> &parts) {
    ur_device_partition_properties_t properties{UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES,
                                                nullptr, entries.data(), entries.size()};
    uint32_t count = 0;
    if (ur_result_t result = urDevicePartition(device, &properties, 0, nullptr, &count))
      return result;
    parts.resize(count);
    OK(urDevicePartition(device, &properties, count, parts.data(), nullptr));
    for (ur_device_handle_t part : parts)
      own(part, urDeviceRelease);
    return UR_RESULT_SUCCESS;
  }

  uint32_t units(ur_device_handle_t of) {
    return query<uint32_t>(urDeviceGetInfo, of, UR_DEVICE_INFO_MAX_COMPUTE_UNITS);
  }

  // -1 for a selector that is malformed.
  int count_selected(const char *selector) {
    setenv("ONEAPI_DEVICE_SELECTOR", selector, 1);
    uint32_t count = 0;
    ur_result_t result = urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, 0, nullptr, &count);
    unsetenv("ONEAPI_DEVICE_SELECTOR");
    return result == UR_RESULT_ERROR_INVALID_VALUE ? -1 : int(count);
  }
};

TEST_F(Device, IsACpuAndNothingElse) {
  uint32_t count = 9;
  OK(urDeviceGet(platform, UR_DEVICE_TYPE_GPU, 0, nullptr, &count));
  CHECK(count == 0);
  FAILS(INVALID_ENUMERATION,
        urDeviceGet(platform, UR_DEVICE_TYPE_FORCE_UINT32, 0, nullptr, &count));
  FAILS(INVALID_NULL_POINTER, urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, nullptr, &count));
  CHECK(query<ur_device_type_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_TYPE) ==
        UR_DEVICE_TYPE_CPU);
  CHECK(contains(query_text(urDeviceGetInfo, device, UR_DEVICE_INFO_EXTENSIONS), "cl_khr_fp64"));
  // libsycl reads the number from this place when it explains a bad launch.
  CHECK(query_text(urDeviceGetInfo, device, UR_DEVICE_INFO_VERSION).substr(7, 3) == "3.0");
}

TEST_F(Device, AnswersEveryCoreQueryOrSaysThatItDoesNotApply) {
  int answered = 0;
  for (int number = 0; number <= UR_DEVICE_INFO_NODE_MASK; ++number) {
    size_t size;
    ur_result_t result = urDeviceGetInfo(device, ur_device_info_t(number), 0, nullptr, &size);
    if (result == UR_RESULT_SUCCESS)
      query_array<char>(urDeviceGetInfo, device, ur_device_info_t(number)), ++answered;
    else
      FAILS(UNSUPPORTED_ENUMERATION, result);
  }
  CHECK(answered >= 110);
}

TEST_F(Device, AdvertisesNothingThatItLacks) {
  for (ur_device_info_t feature :
       {UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP, UR_DEVICE_INFO_HOST_PIPE_READ_WRITE_SUPPORT,
        UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP,
        UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP})
    CHECK(!query<ur_bool_t>(urDeviceGetInfo, device, feature));
}

TEST_F(Device, SelectorsChooseByBackendTypeAndIndex) {
  for (const char *selector :
       {"", "*:*", "OpenCL:CPU", "*:0,3", "cuda:*;opencl:0", "!*:gpu", "*:0.0"})
    EXPECT_EQ(count_selected(selector), 1) << selector;
  for (const char *selector :
       {"*:gpu", "level_zero:*", "*:1", "!*:*", "*:*;!opencl:cpu", "*:0.4321"})
    EXPECT_EQ(count_selected(selector), 0) << selector;
  for (const char *selector :
       {"*", "*:", ":cpu", "vulkan:0", "*:0,,1", "*:*.0", "*:0.0.0.0", "*:tpu"})
    EXPECT_EQ(count_selected(selector), -1) << selector;
  CHECK(count_selected("*:*.*") == int(units(device)));
}

TEST_F(Device, PartsAreCountedAndKnowTheirParent) {
  std::vector<ur_device_handle_t> parts;
  OK(partition({{UR_DEVICE_PARTITION_EQUALLY, {1}}}, parts));
  CHECK(parts.size() == units(device) && units(parts[0]) == 1);
  CHECK(query<ur_device_handle_t>(urDeviceGetInfo, parts[0], UR_DEVICE_INFO_PARENT_DEVICE) ==
        device);
  auto how = query<ur_device_partition_property_t>(urDeviceGetInfo, parts[0],
                                                   UR_DEVICE_INFO_PARTITION_TYPE);
  CHECK(how.type == UR_DEVICE_PARTITION_EQUALLY && how.value.equally == 1);
  OK(urDeviceRetain(own(parts[0], urDeviceRelease)));
  OK(urDeviceRetain(device));
  CHECK(query<uint32_t>(urDeviceGetInfo, parts[0], UR_DEVICE_INFO_REFERENCE_COUNT) == 2);
  CHECK(query<uint32_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_REFERENCE_COUNT) == 1);
}

TEST_F(Device, PartsArePeersThatAlwaysReachEachOther) {
  std::vector<ur_device_handle_t> parts;
  OK(partition({{UR_DEVICE_PARTITION_EQUALLY, {1}}}, parts));
  int supported = 0;
  OK(urUsmP2PPeerAccessGetInfoExp(parts[0], parts[1], UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT,
                                  sizeof supported, &supported, nullptr));
  CHECK(supported == 1);
  OK(urUsmP2PEnablePeerAccessExp(parts[0], parts[1]));
  OK(urUsmP2PDisablePeerAccessExp(parts[0], parts[1]));
}

TEST_F(Device, ImpossiblePartitionsAreRefused) {
  std::vector<ur_device_handle_t> parts;
  const uint32_t too_many = units(device) + 1;
  FAILS(DEVICE_PARTITION_FAILED, partition({{UR_DEVICE_PARTITION_EQUALLY, {too_many}}}, parts));
  FAILS(INVALID_DEVICE_PARTITION_COUNT,
        partition({{UR_DEVICE_PARTITION_BY_COUNTS, {too_many}}}, parts));
  FAILS(
      INVALID_VALUE,
      partition({{UR_DEVICE_PARTITION_BY_COUNTS, {1}}, {UR_DEVICE_PARTITION_EQUALLY, {1}}}, parts));
  FAILS(INVALID_VALUE, partition({{UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, {3}}}, parts));
  FAILS(UNSUPPORTED_FEATURE, partition({{UR_DEVICE_PARTITION_BY_CSLICE, {1}}}, parts));
}

TEST_F(Device, ExactlyTheListedAffinityDomainsPartitionIt) {
  const auto listed =
      query<uint32_t>(urDeviceGetInfo, device, UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN);
  const uint32_t next = UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE;
  for (uint32_t flag = 1; flag <= next; flag *= 2) {
    std::vector<ur_device_handle_t> parts;
    const ur_result_t result = partition({{UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, {flag}}}, parts);
    CHECK(result == (listed & flag ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_INVALID_VALUE));
    for (auto part : parts) {
      auto how = query<ur_device_partition_property_t>(urDeviceGetInfo, part,
                                                       UR_DEVICE_INFO_PARTITION_TYPE);
      CHECK(how.type == UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN && units(part) == 1);
      CHECK(how.value.affinity_domain == (flag == next ? listed & -listed : flag));
    }
  }
}

TEST_F(Device, AContextOfSeveralPartsSharesProgramsMemoryAndEvents) {
  std::vector<ur_device_handle_t> parts;
  OK(partition({{UR_DEVICE_PARTITION_BY_COUNTS, {1}}, {UR_DEVICE_PARTITION_BY_COUNTS, {1}}},
               parts));
  // The fixture's helpers go on with the new context, until its own clean-ups need the old one.
  clean_ups.push_back([this, whole = context] { return context = whole, UR_RESULT_SUCCESS; });
  OK(urContextCreate(2, parts.data(), nullptr, &context));
  own(context, urContextRelease);
  CHECK(query_array<ur_device_handle_t>(urContextGetInfo, context, UR_CONTEXT_INFO_DEVICES) ==
        parts);
  FAILS(INVALID_DEVICE, urQueueCreate(context, device, nullptr, &queue));
  device = parts[0];
  uint32_t *data = make_usm(counting(64));
  ur_kernel_handle_t kernel = make_scale(data, 2);
  const size_t items = 64;
  ur_event_handle_t first;
  OK(urEnqueueKernelLaunch(make_queue(0), kernel, 1, nullptr, &items, nullptr, 0, nullptr, 0,
                           nullptr, &first));
  own(first, urEventRelease);
  device = parts[1];
  queue = make_queue(0);
  OK(urEnqueueKernelLaunch(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, 1, &first,
                           nullptr));
  CHECK(read(data, 64)[63] == 63 * 4);
}

TEST_F(Device, SelectsTheSpirvImage) {
  const ur_device_binary_t images[] = {{{}, nullptr, UR_DEVICE_BINARY_TARGET_SPIRV64_GEN},
                                       {{}, nullptr, UR_DEVICE_BINARY_TARGET_SPIRV64}};
  uint32_t index = 0;
  OK(urDeviceSelectBinary(device, images, 2, &index));
  CHECK(index == 1);
  FAILS(INVALID_BINARY, urDeviceSelectBinary(device, images, 1, &index));
}

using Context = Fixture;

TEST_F(Context, ItsDeleterRunsAfterItsLastQueueIsReleased) {
  ur_context_handle_t doomed;
  OK(urContextCreate(1, &device, nullptr, &doomed));
  bool is_deleted = false;
  OK(urContextSetExtendedDeleter(
      doomed, [](void *flag) { *static_cast<bool *>(flag) = true; }, &is_deleted));
  ur_queue_handle_t last;
  OK(urQueueCreate(doomed, device, nullptr, &last));
  OK(urContextRetain(doomed));
  CHECK(query<uint32_t>(urContextGetInfo, doomed, UR_CONTEXT_INFO_REFERENCE_COUNT) == 2);
  OK(urContextRelease(doomed));
  OK(urContextRelease(doomed));
  CHECK(!is_deleted);
  OK(urQueueRelease(last));
  CHECK(is_deleted);
}

} // namespace test
