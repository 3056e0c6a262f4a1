// USM, its pools, asynchronous allocation and virtual memory.

#include "../fixture.hpp"

namespace test {

struct Usm : Fixture {
  template <class T> T about(const void *address, ur_usm_alloc_info_t name) {
    return query<T>(urUSMGetMemAllocInfo, context, address, name);
  }

  size_t about(ur_usm_pool_handle_t pool, ur_usm_pool_info_t name) {
    size_t value = 0;
    OK(urUSMPoolGetInfoExp(pool, name, &value, nullptr));
    return value;
  }
};

TEST_F(Usm, AnInteriorPointerFindsItsAllocation) {
  ur_usm_desc_t aligned{UR_STRUCTURE_TYPE_USM_DESC, nullptr, 0, 4096};
  void *on_host, *on_device;
  OK(urUSMHostAlloc(context, nullptr, nullptr, 10, &on_host));
  OK(urUSMDeviceAlloc(context, device, &aligned, nullptr, 100, &on_device));
  const char *inside = static_cast<char *>(on_device) + 99;
  CHECK(reinterpret_cast<uintptr_t>(on_device) % 4096 == 0);
  CHECK(about<ur_usm_type_t>(on_host, UR_USM_ALLOC_INFO_TYPE) == UR_USM_TYPE_HOST);
  CHECK(about<ur_usm_type_t>(inside, UR_USM_ALLOC_INFO_TYPE) == UR_USM_TYPE_DEVICE);
  CHECK(about<void *>(inside, UR_USM_ALLOC_INFO_BASE_PTR) == on_device);
  CHECK(about<size_t>(inside, UR_USM_ALLOC_INFO_SIZE) == 100);
  CHECK(about<ur_device_handle_t>(inside, UR_USM_ALLOC_INFO_DEVICE) == device);
  OK(urUSMFree(context, on_host));
  OK(urUSMFree(context, on_device));
  CHECK(about<ur_usm_type_t>(inside, UR_USM_ALLOC_INFO_TYPE) == UR_USM_TYPE_UNKNOWN);
  FAILS(INVALID_MEM_OBJECT, urUSMFree(context, on_device));
}

TEST_F(Usm, AnAllocationNamesItsDeviceAfterThatIsReleased) {
  ur_device_partition_property_t one{UR_DEVICE_PARTITION_BY_COUNTS, {1}};
  ur_device_partition_properties_t cut{UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES, nullptr, &one,
                                       1};
  ur_device_handle_t part;
  void *address;
  OK(urDevicePartition(device, &cut, 1, &part, nullptr));
  OK(urUSMDeviceAlloc(context, part, nullptr, nullptr, 64, &address));
  OK(urDeviceRelease(part));
  part = about<ur_device_handle_t>(address, UR_USM_ALLOC_INFO_DEVICE);
  CHECK(query<ur_device_handle_t>(urDeviceGetInfo, part, UR_DEVICE_INFO_PARENT_DEVICE) == device);
  OK(urUSMFree(context, address));
}

TEST_F(Usm, BadSizesAndAlignmentsAreRefused) {
  ur_usm_desc_t odd{UR_STRUCTURE_TYPE_USM_DESC, nullptr, 0, 24};
  void *address;
  FAILS(INVALID_USM_SIZE, urUSMHostAlloc(context, nullptr, nullptr, 0, &address));
  FAILS(INVALID_USM_SIZE, urUSMDeviceAlloc(context, device, nullptr, nullptr, SIZE_MAX, &address));
  FAILS(INVALID_VALUE, urUSMSharedAlloc(context, device, &odd, nullptr, 8, &address));
  CHECK(address == nullptr);
}

TEST_F(Usm, FillsAndCopiesAreCheckedFromWhereTheyStart) {
  uint32_t *data = make_usm(Words(8));
  const Words triple{1, 2, 3};
  OK(urEnqueueUSMFill(queue, data, 12, triple.data(), 24, 0, nullptr, nullptr));
  OK(urEnqueueUSMMemcpy(queue, true, data + 6, &triple[2], 4, 0, nullptr, nullptr));
  OK(urUSMContextMemcpyExp(context, data + 7, &triple[1], 4));
  OK(urEnqueueUSMPrefetch(queue, data, 32, 0, 0, nullptr, nullptr));
  OK(urEnqueueUSMAdvise(queue, data, 32, UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, nullptr));
  FAILS(INVALID_SIZE,
        urEnqueueUSMMemcpy(queue, true, data + 6, triple.data(), 12, 0, nullptr, nullptr));
  FAILS(INVALID_SIZE, urEnqueueUSMFill(queue, data, 12, triple.data(), 32, 0, nullptr, nullptr));
  FAILS(INVALID_SIZE, urEnqueueUSMPrefetch(queue, data, 33, 0, 0, nullptr, nullptr));
  CHECK(read(data, 8) == Words{1, 2, 3, 1, 2, 3, 3, 2});
}

TEST_F(Usm, RectanglesLeaveTheirGapsAlone) {
  CHECK(query<ur_bool_t>(urContextGetInfo, context, UR_CONTEXT_INFO_USM_FILL2D_SUPPORT));
  uint32_t *data = make_usm(Words(6)), nine = 9;
  Words column{4, 5};
  OK(urUSMImportExp(context, column.data(), 8));
  OK(urEnqueueUSMFill2D(queue, data, 12, 4, &nine, 8, 2, 0, nullptr, nullptr));
  OK(urEnqueueUSMMemcpy2D(queue, true, data + 1, 12, column.data(), 4, 4, 2, 0, nullptr, nullptr));
  OK(urUSMReleaseExp(context, column.data()));
  FAILS(INVALID_SIZE, urEnqueueUSMFill2D(queue, data, 16, 4, &nine, 4, 2, 0, nullptr, nullptr));
  FAILS(INVALID_SIZE,
        urEnqueueUSMMemcpy2D(queue, true, data, 2, column.data(), 4, 4, 2, 0, nullptr, nullptr));
  CHECK(read(data, 6) == Words{9, 4, 0, 9, 5, 0});
}

TEST_F(Usm, APoolZeroesItsMemoryAndIsFoundFromIt) {
  ur_usm_pool_desc_t zeroing{UR_STRUCTURE_TYPE_USM_POOL_DESC, nullptr,
                             UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK};
  ur_usm_pool_handle_t pool;
  OK(urUSMPoolCreate(context, &zeroing, &pool));
  OK(urUSMPoolRetain(own(pool, urUSMPoolRelease)));
  CHECK(query<uint32_t>(urUSMPoolGetInfo, own(pool, urUSMPoolRelease),
                        UR_USM_POOL_INFO_REFERENCE_COUNT) == 2);
  for (int round = 0; round < 2; ++round) {
    void *address;
    OK(urUSMSharedAlloc(context, device, nullptr, pool, 64, &address));
    CHECK(about<ur_usm_pool_handle_t>(address, UR_USM_ALLOC_INFO_POOL) == pool);
    CHECK(read(static_cast<uint32_t *>(address), 16) == Words(16));
    std::memset(address, 1, 64);
    OK(urUSMFree(context, address));
  }
}

TEST_F(Usm, APoolNamesItsContextOnlyWhileThatLives) {
  ur_usm_pool_desc_t description{UR_STRUCTURE_TYPE_USM_POOL_DESC, nullptr, 0};
  ur_context_handle_t other, named;
  ur_usm_pool_handle_t pool;
  OK(urContextCreate(1, &device, nullptr, &other));
  OK(urUSMPoolCreate(other, &description, &pool));
  CHECK(query<ur_context_handle_t>(urUSMPoolGetInfo, own(pool, urUSMPoolRelease),
                                   UR_USM_POOL_INFO_CONTEXT) == other);
  // Enough for the handle to be given out again.
  for (int round = 0; round < 600; ++round) {
    OK(urContextRelease(other));
    OK(urContextCreate(1, &device, nullptr, &other));
    CHECK(urUSMPoolGetInfo(pool, UR_USM_POOL_INFO_CONTEXT, sizeof named, &named, nullptr) ==
          UR_RESULT_ERROR_INVALID_CONTEXT);
  }
  OK(urContextRelease(other));
}

TEST_F(Usm, AsynchronousAllocationsAreChargedToTheDevicesPool) {
  ur_usm_pool_limits_desc_t limits{UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC, nullptr, 1000, 16};
  ur_usm_pool_desc_t description{UR_STRUCTURE_TYPE_USM_POOL_DESC, &limits, 0};
  ur_usm_pool_handle_t pool, by_default, current;
  OK(urUSMPoolCreateExp(context, device, &description, &pool));
  OK(urUSMPoolGetDefaultDevicePoolExp(context, device, &by_default));
  OK(urUSMPoolSetDevicePoolExp(context, device, pool));
  OK(urUSMPoolGetDevicePoolExp(context, device, &current));
  CHECK(current == pool && by_default != pool);

  void *addresses[4];
  OK(urEnqueueUSMDeviceAllocExp(queue, nullptr, 600, nullptr, 0, nullptr, &addresses[0], nullptr));
  OK(urEnqueueUSMSharedAllocExp(queue, by_default, 70, nullptr, 0, nullptr, &addresses[1],
                                nullptr));
  OK(urEnqueueUSMHostAllocExp(queue, nullptr, 5, nullptr, 0, nullptr, &addresses[2], nullptr));
  FAILS(OUT_OF_HOST_MEMORY,
        urEnqueueUSMDeviceAllocExp(queue, pool, 600, nullptr, 0, nullptr, &addresses[3], nullptr));
  CHECK(about(pool, UR_USM_POOL_INFO_USED_CURRENT_EXP) == 600 &&
        about(by_default, UR_USM_POOL_INFO_USED_CURRENT_EXP) == 70);
  for (int i = 0; i < 3; ++i)
    OK(urEnqueueUSMFreeExp(queue, nullptr, addresses[i], 0, nullptr, nullptr));
  OK(urQueueFinish(queue));
  CHECK(about(pool, UR_USM_POOL_INFO_USED_CURRENT_EXP) == 0 &&
        about(pool, UR_USM_POOL_INFO_USED_HIGH_EXP) == 600);

  size_t zero = 0;
  OK(urUSMPoolTrimToExp(context, device, pool, 0));
  OK(urUSMPoolSetInfoExp(pool, UR_USM_POOL_INFO_USED_HIGH_EXP, &zero, sizeof zero));
  CHECK(about(pool, UR_USM_POOL_INFO_USED_HIGH_EXP) == 0 &&
        about(pool, UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP) == 16);
  OK(urUSMPoolDestroyExp(context, device, pool));
}

using VirtualMemory = Fixture;

TEST_F(VirtualMemory, OnePhysicalPageAppearsAtTwoAddresses) {
  const size_t page = query<size_t>(urVirtualMemGranularityGetInfo, context, device, 1,
                                    UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM);
  ur_physical_mem_handle_t memory;
  FAILS(INVALID_SIZE, urPhysicalMemCreate(context, device, page - 1, nullptr, &memory));
  OK(urPhysicalMemCreate(context, device, page, nullptr, &memory));
  OK(urPhysicalMemRetain(own(memory, urPhysicalMemRelease)));
  CHECK(query<size_t>(urPhysicalMemGetInfo, own(memory, urPhysicalMemRelease),
                      UR_PHYSICAL_MEM_INFO_SIZE) == page);
  void *start;
  OK(urVirtualMemReserve(context, nullptr, 2 * page, &start));
  uint32_t *first = static_cast<uint32_t *>(start), *second = first + page / 4;
  const auto writable = UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE,
             readable = UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY;
  OK(urVirtualMemMap(context, first, page, memory, 0, writable));
  OK(urVirtualMemMap(context, second, page, memory, 0, writable));
  FAILS(INVALID_VALUE, urVirtualMemMap(context, second + page / 4, page, memory, 0, writable));
  OK(urVirtualMemSetAccess(context, second, page, readable));
  CHECK(query<uint32_t>(urVirtualMemGetInfo, context, second, page,
                        UR_VIRTUAL_MEM_INFO_ACCESS_MODE) == readable);
  first[0] = 6;
  OK(launch(make_scale(first, 7), 1));
  CHECK(read(second, 1) == Words{42});
  OK(urVirtualMemUnmap(context, start, 2 * page));
  OK(urVirtualMemFree(context, start, 2 * page));
  FAILS(INVALID_VALUE, urVirtualMemFree(context, start, 2 * page));
}

} // namespace test
