# Ursa as a guest in a process. Each CASE is a test, and `host CASE SIZE...` runs one at any size.
find_library(OTHER_LLVM LLVM-22 HINTS /usr/lib/llvm-22/lib REQUIRED)
find_package(Threads REQUIRED)

add_custom_command(OUTPUT kernels.spv DEPENDS kernels.spvasm
                   COMMAND "${SPIRV_AS}" --target-env spv1.2
                           "${CMAKE_CURRENT_SOURCE_DIR}/kernels.spvasm" -o kernels.spv)
add_library(host_plugin MODULE plugin.c)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(host ${sources} kernels.spv)
add_dependencies(host host_plugin)
set_target_properties(host PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 ENABLE_EXPORTS ON)
target_compile_definitions(host PRIVATE
  LOADER="${loader}" ADAPTER="${adapter}" COMMAND="${URSA_DIST}/bin/ursa"
  OTHER_LLVM="${OTHER_LLVM}" PLUGIN="$<TARGET_FILE:host_plugin>"
  KERNELS="${CMAKE_CURRENT_BINARY_DIR}/kernels.spv")
target_link_libraries(host Threads::Threads ${CMAKE_DL_LIBS})

# Unoptimised frames are larger. This is in KiB.
if(CARGO_PROFILE STREQUAL dev)
  set(sizes_of_every_call_from_a_small_stack 48)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  file(STRINGS "${source}" names REGEX "^CASE\\(")
  list(TRANSFORM names REPLACE "^CASE\\(([a-z0-9_]+).*" "\\1")
  foreach(name IN LISTS names)
    add_test(NAME host.${name} COMMAND host ${name} ${sizes_of_${name}})
    set_tests_properties(host.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endforeach()
