// Building and linking, build information, function pointers and global variables.

#include "../fixture.hpp"

namespace test {

struct Program : Fixture {
  ur_program_build_status_t status(ur_program_handle_t program) {
    return query<ur_program_build_status_t>(urProgramGetBuildInfo, program, device,
                                            UR_PROGRAM_BUILD_INFO_STATUS);
  }

  ur_program_binary_type_t binary_type(ur_program_handle_t program) {
    return query<ur_program_binary_type_t>(urProgramGetBuildInfo, program, device,
                                           UR_PROGRAM_BUILD_INFO_BINARY_TYPE);
  }

  std::string log(ur_program_handle_t program) {
    return query_text(urProgramGetBuildInfo, program, device, UR_PROGRAM_BUILD_INFO_LOG);
  }

  std::string options(ur_program_handle_t program) {
    return query_text(urProgramGetBuildInfo, program, device, UR_PROGRAM_BUILD_INFO_OPTIONS);
  }

  ur_program_handle_t compile(const char *name) {
    ur_program_handle_t program = make_program(name);
    OK(urProgramCompile(context, program, nullptr));
    return program;
  }

  Bytes binary(ur_program_handle_t program) {
    Bytes bytes(query<size_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_BINARY_SIZES));
    uint8_t *target = bytes.data();
    OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof target, &target, nullptr));
    return bytes;
  }

  ur_result_t load(const Bytes &bytes, ur_program_handle_t &program) {
    size_t size = bytes.size();
    const uint8_t *data = bytes.data();
    return urProgramCreateWithBinary(context, 1, &device, &size, &data, nullptr, &program);
  }

  uint32_t *global(ur_program_handle_t program, const char *name, size_t expected_size) {
    size_t size = 0;
    void *address = nullptr;
    OK(urProgramGetGlobalVariablePointer(device, program, name, &size, &address));
    CHECK(size == expected_size);
    return static_cast<uint32_t *>(address);
  }
};

TEST_F(Program, BuildInfoFollowsEachStep) {
  ur_program_handle_t program = make_program("arithmetic");
  CHECK(status(program) == UR_PROGRAM_BUILD_STATUS_NONE);
  CHECK(binary_type(program) == UR_PROGRAM_BINARY_TYPE_NONE);
  CHECK(options(program).empty() && log(program).empty());
  OK(urProgramCompileExp(program, 1, &device, "-O0"));
  CHECK(binary_type(program) == UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT &&
        options(program) == "-O0");
  const char *standard = "-cl-mad-enable -cl-std=CL3.0 -DN=4 -I include -O2 -g";
  OK(urProgramBuildExp(program, 1, &device, standard));
  CHECK(status(program) == UR_PROGRAM_BUILD_STATUS_SUCCESS);
  CHECK(binary_type(program) == UR_PROGRAM_BINARY_TYPE_EXECUTABLE);
  CHECK(options(program) == standard && log(program).empty());
}

TEST_F(Program, BuildInfoChecksItsArguments) {
  ur_program_handle_t program = build("arithmetic");
  ur_program_build_status_t value;
  const auto name = UR_PROGRAM_BUILD_INFO_STATUS;
  size_t size;
  FAILS(INVALID_NULL_HANDLE,
        urProgramGetBuildInfo(nullptr, device, name, sizeof value, &value, nullptr));
  FAILS(INVALID_NULL_HANDLE,
        urProgramGetBuildInfo(program, nullptr, name, sizeof value, &value, nullptr));
  FAILS(INVALID_ENUMERATION,
        urProgramGetBuildInfo(program, device, UR_PROGRAM_BUILD_INFO_FORCE_UINT32, 0, nullptr,
                              &size));
  FAILS(INVALID_SIZE, urProgramGetBuildInfo(program, device, name, 1, &value, nullptr));
  for (auto fixed : {UR_PROGRAM_BUILD_INFO_STATUS, UR_PROGRAM_BUILD_INFO_BINARY_TYPE}) {
    OK(urProgramGetBuildInfo(program, device, fixed, 0, nullptr, &size));
    CHECK(size == sizeof value);
  }
}

TEST_F(Program, TheLogNamesAMissingSymbol) {
  ur_program_handle_t program = make_program("imports");
  FAILS(PROGRAM_BUILD_FAILURE, urProgramBuild(context, program, nullptr));
  CHECK(status(program) == UR_PROGRAM_BUILD_STATUS_ERROR);
  CHECK(contains(log(program), "multiply_add"));
  ur_kernel_handle_t kernel;
  FAILS(INVALID_PROGRAM_EXECUTABLE, urKernelCreate(program, "use_import", &kernel));
}

TEST_F(Program, TheLogNamesABadInstructionAndItsFunction) {
  ur_program_handle_t program = make_program("graphics");
  FAILS(PROGRAM_BUILD_FAILURE, urProgramBuild(context, program, ""));
  CHECK(contains(log(program), "DPdx") && contains(log(program), "slope"));
}

TEST_F(Program, OtherVendorsOptionsAreIgnoredAndUnknownOnesAreNamed) {
  ur_program_handle_t program = make_program("arithmetic");
  FAILS(PROGRAM_BUILD_FAILURE, urProgramBuild(context, program, "-O2 --go-faster"));
  CHECK(contains(log(program), "--go-faster") && status(program) == UR_PROGRAM_BUILD_STATUS_ERROR);
  OK(urProgramBuild(context, program, "-ze-opt-large-register-file"));
  CHECK(contains(log(program), "-ze-opt-large-register-file") && !contains(log(program), "faster"));
}

TEST_F(Program, LinkingResolvesImports) {
  const ur_program_handle_t parts[] = {compile("imports"), compile("arithmetic")};
  ur_program_handle_t library, linked;
  OK(urProgramLinkExp(context, 1, &device, 1, parts + 1, "-create-library", &library));
  CHECK(binary_type(own(library, urProgramRelease)) == UR_PROGRAM_BINARY_TYPE_LIBRARY);
  OK(urProgramLink(context, 2, parts, nullptr, &linked));
  CHECK(binary_type(own(linked, urProgramRelease)) == UR_PROGRAM_BINARY_TYPE_EXECUTABLE);
  CHECK(result_of(linked, "use_import") == 42);
}

TEST_F(Program, AFailedLinkGivesItsLogOrNull) {
  ur_program_handle_t part = compile("imports"), linked = part;
  FAILS(INVALID_SIZE, urProgramLink(context, 0, &part, nullptr, &linked));
  CHECK(linked == nullptr);
  FAILS(PROGRAM_LINK_FAILURE, urProgramLink(context, 1, &part, nullptr, &linked));
  CHECK(contains(log(own(linked, urProgramRelease)), "multiply_add"));
}

TEST_F(Program, ReportsWhatItWasMadeFrom) {
  ur_program_handle_t program = build("arithmetic");
  CHECK(query_array<uint8_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_IL) ==
        module("arithmetic"));
  CHECK(query<size_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_NUM_KERNELS) == 3);
  CHECK(query_text(urProgramGetInfo, program, UR_PROGRAM_INFO_KERNEL_NAMES) ==
        "scale;shift;reverse");
  CHECK(query<ur_device_handle_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_DEVICES) == device);
  OK(urProgramRetain(own(program, urProgramRelease)));
  CHECK(query<uint32_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_REFERENCE_COUNT) == 2);
  FAILS(INVALID_BINARY,
        urProgramCreateWithIL(context, "no SPIR-V at all, this.", 24, nullptr, &program));
  FAILS(INVALID_SIZE, urProgramCreateWithIL(context, "", 0, nullptr, &program));
}

TEST_F(Program, ItsBinaryKeepsConstantsAndDetectsDamage) {
  ur_program_handle_t program = make_program("state"), loaded;
  const uint32_t value = 99;
  ur_specialization_constant_info_t constant{7, sizeof value, &value};
  OK(urProgramSetSpecializationConstants(program, 1, &constant));
  OK(urProgramBuild(context, program, nullptr));
  Bytes bytes = binary(program);
  OK(load(bytes, loaded));
  OK(urProgramBuild(context, own(loaded, urProgramRelease), nullptr));
  CHECK(result_of(loaded, "constant") == 99);
  bytes[bytes.size() / 2] ^= 1;
  FAILS(INVALID_BINARY, load(bytes, loaded));
  bytes.resize(10);
  FAILS(INVALID_BINARY, load(bytes, loaded));
}

TEST_F(Program, SpecialisationConstantsAreCheckedWhenSet) {
  ur_program_handle_t program = make_program("state");
  const uint64_t value = 1;
  ur_specialization_constant_info_t unknown{8, 4, &value}, wide{7, 8, &value}, null{7, 4, nullptr};
  FAILS(INVALID_SPEC_ID, urProgramSetSpecializationConstants(program, 1, &unknown));
  FAILS(INVALID_VALUE, urProgramSetSpecializationConstants(program, 1, &wide));
  FAILS(INVALID_VALUE, urProgramSetSpecializationConstants(program, 1, &null));
  FAILS(INVALID_SIZE, urProgramSetSpecializationConstants(program, 0, &wide));
  OK(urProgramBuild(context, program, nullptr));
  CHECK(result_of(program, "constant") == 5);
}

TEST_F(Program, AnExportedFunctionIsCallableAtAStableAddress) {
  ur_program_handle_t program = build("arithmetic");
  void *first = nullptr, *second = nullptr;
  OK(urProgramGetFunctionPointer(device, program, "multiply_add", &first));
  uint32_t total = 100;
  CHECK(reinterpret_cast<uint32_t (*)(uint32_t, uint32_t, uint32_t *)>(first)(6, 7, &total) == 142);
  CHECK(total == 142);
  OK(urProgramGetFunctionPointer(device, program, "multiply_add", &second));
  CHECK(first == second);
}

TEST_F(Program, AKernelAndAFunctionWhoseAddressIsTakenHavePointers) {
  ur_program_handle_t program = build("pointers");
  void *hidden, *kernel;
  OK(urProgramGetFunctionPointer(device, program, "hidden", &hidden));
  CHECK(reinterpret_cast<uint32_t (*)()>(hidden)() == 17);
  OK(urProgramGetFunctionPointer(device, program, "call", &kernel));
  uint32_t result = 0;
  alignas(128) uint32_t *arguments = &result;
  reinterpret_cast<void (*)(void *)>(kernel)(&arguments);
  CHECK(result == 17);
}

TEST_F(Program, FunctionPointersCheckTheirArguments) {
  ur_program_handle_t program = build("arithmetic");
  void *address = nullptr;
  FAILS(INVALID_KERNEL_NAME, urProgramGetFunctionPointer(device, program, "absent", &address));
  FAILS(INVALID_NULL_HANDLE, urProgramGetFunctionPointer(nullptr, program, "scale", &address));
  FAILS(INVALID_NULL_HANDLE, urProgramGetFunctionPointer(device, nullptr, "scale", &address));
  FAILS(INVALID_NULL_POINTER, urProgramGetFunctionPointer(device, program, nullptr, &address));
  FAILS(INVALID_NULL_POINTER, urProgramGetFunctionPointer(device, program, "scale", nullptr));
  FAILS(INVALID_PROGRAM_EXECUTABLE,
        urProgramGetFunctionPointer(device, compile("arithmetic"), "multiply_add", &address));
  CHECK(address == nullptr);
}

TEST_F(Program, AVariableIsInitialisedSharedWithKernelsAndOnePerProgram) {
  ur_program_handle_t program = build("state"), other = build("state");
  uint32_t *counter = global(program, "counter", 4);
  CHECK(*counter == 40);
  *counter = 7;
  CHECK(result_of(program, "count") == 8 && *counter == 8);
  CHECK(*global(other, "counter", 4) == 40);
}

TEST_F(Program, AVariableIsFoundByLinkageNameHostNameOrMetadata) {
  char mapping[] = "........table";
  ur_program_metadata_t entry{
      "alias@global_id_mapping", UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY, sizeof mapping - 1, {}};
  entry.value.pData = mapping;
  ur_program_properties_t properties{UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, nullptr, 1, &entry};
  ur_program_handle_t program = make_program("state", &properties);
  OK(urProgramBuild(context, program, nullptr));
  uint32_t *table = global(program, "table", 12);
  CHECK(read(table, 3) == Words{1, 2, 3});
  CHECK(global(program, "_Z5table", 12) == table && global(program, "alias", 12) == table);
}

TEST_F(Program, VariablePointersCheckTheirArguments) {
  ur_program_handle_t program = build("state");
  void *address;
  size_t size;
  OK(urProgramGetGlobalVariablePointer(device, program, "counter", nullptr, &address));
  FAILS(INVALID_NULL_HANDLE,
        urProgramGetGlobalVariablePointer(nullptr, program, "counter", nullptr, &address));
  FAILS(INVALID_NULL_HANDLE,
        urProgramGetGlobalVariablePointer(device, nullptr, "counter", nullptr, &address));
  FAILS(INVALID_VALUE,
        urProgramGetGlobalVariablePointer(device, program, "absent", nullptr, &address));
  FAILS(INVALID_NULL_POINTER,
        urProgramGetGlobalVariablePointer(device, program, nullptr, nullptr, &address));
  FAILS(INVALID_NULL_POINTER,
        urProgramGetGlobalVariablePointer(device, program, "counter", &size, nullptr));
  Bytes il = query_array<uint8_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_IL);
  ur_program_handle_t unbuilt;
  OK(urProgramCreateWithIL(context, il.data(), il.size(), nullptr, &unbuilt));
  FAILS(INVALID_PROGRAM_EXECUTABLE,
        urProgramGetGlobalVariablePointer(device, own(unbuilt, urProgramRelease), "counter", &size,
                                          &address));
}

TEST_F(Program, QueuesReadAndWriteVariablesWithinTheirBounds) {
  ur_program_handle_t program = build("state");
  Words words{9, 0, 0};
  OK(urEnqueueDeviceGlobalVariableWrite(queue, program, "_Z5table", true, 4, 4, words.data(), 0,
                                        nullptr, nullptr));
  OK(urEnqueueDeviceGlobalVariableRead(queue, program, "table", true, 12, 0, words.data(), 0,
                                       nullptr, nullptr));
  CHECK(words == Words{1, 9, 3});
  FAILS(INVALID_SIZE, urEnqueueDeviceGlobalVariableWrite(queue, program, "table", true, 12, 4,
                                                         words.data(), 0, nullptr, nullptr));
}

// A context of two sub-devices. The helpers use the one that `use` picked last.
struct TwoDevices : Program {
  ur_device_handle_t parts[2];
  ur_queue_handle_t queues[2];

  void SetUp() override {
    Program::SetUp();
    ur_device_partition_property_t each{UR_DEVICE_PARTITION_EQUALLY, {1}};
    ur_device_partition_properties_t how{UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES, nullptr,
                                         &each, 1};
    OK(urDevicePartition(device, &how, 2, parts, nullptr));
    OK(urContextCreate(2, parts, nullptr, &context));
    own(context, urContextRelease);
    for (int index : {0, 1}) {
      device = own(parts[index], urDeviceRelease);
      queue = queues[index] = make_queue(0);
    }
  }

  void use(int index) { device = parts[index], queue = queues[index]; }
};

TEST_F(TwoDevices, EachHasItsOwnVariables) {
  ur_program_handle_t program = build("state");
  uint32_t value = 7;
  use(0);
  OK(urEnqueueDeviceGlobalVariableWrite(queue, program, "counter", true, 4, 0, &value, 0, nullptr,
                                        nullptr));
  CHECK(result_of(program, "count") == 8 && *global(program, "counter", 4) == 8);
  use(1);
  CHECK(result_of(program, "count") == 41 && *global(program, "counter", 4) == 41);
  OK(urEnqueueDeviceGlobalVariableRead(queue, program, "counter", true, 4, 0, &value, 0, nullptr,
                                       nullptr));
  CHECK(value == 41);
}

TEST_F(TwoDevices, EachHasItsOwnBuildInfo) {
  ur_program_handle_t program = make_program("state"), linked;
  OK(urProgramCompileExp(program, 1, parts, "-O0"));
  FAILS(PROGRAM_BUILD_FAILURE, urProgramBuildExp(program, 1, parts + 1, "--bad"));
  OK(urProgramLinkExp(context, 1, parts, 1, &program, nullptr, &linked));
  own(linked, urProgramRelease);
  use(0);
  CHECK(options(program) == "-O0" && log(program).empty());
  CHECK(result_of(linked, "constant") == 5);
  use(1);
  CHECK(status(program) == UR_PROGRAM_BUILD_STATUS_ERROR && contains(log(program), "--bad"));
  CHECK(status(linked) == UR_PROGRAM_BUILD_STATUS_NONE);
  CHECK(binary_type(linked) == UR_PROGRAM_BINARY_TYPE_NONE);
  FAILS(INVALID_PROGRAM_EXECUTABLE, launch(make_kernel(linked, "constant"), 1));
}

TEST_F(TwoDevices, EachHasItsOwnBinary) {
  ur_program_handle_t program = make_program("state"), loaded;
  for (uint32_t index : {0, 1}) {
    ur_specialization_constant_info_t constant{7, sizeof index, &index};
    OK(urProgramSetSpecializationConstants(program, 1, &constant));
    OK(urProgramBuildExp(program, 1, parts + index, nullptr));
  }
  auto sizes = query_array<size_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_BINARY_SIZES);
  Bytes first(sizes.at(0)), second(sizes.at(1));
  const uint8_t *binaries[] = {first.data(), second.data()};
  OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof binaries, binaries, nullptr));
  OK(urProgramCreateWithBinary(context, 2, parts, sizes.data(), binaries, nullptr, &loaded));
  CHECK(binary_type(own(loaded, urProgramRelease)) == UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  OK(urProgramBuild(context, loaded, nullptr));
  for (uint32_t index : {0, 1}) {
    use(index);
    CHECK(result_of(loaded, "constant") == index);
  }
  second.back() ^= 1;
  FAILS(INVALID_BINARY,
        urProgramCreateWithBinary(context, 2, parts, sizes.data(), binaries, nullptr, &loaded));
}

} // namespace test
