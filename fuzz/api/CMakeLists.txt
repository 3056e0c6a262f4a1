# The targets that go through the C APIs. Alone, this builds them for libFuzzer (see scripts/fuzz).
# As a part of tests/, each runs on seeded random input.
cmake_minimum_required(VERSION 3.18)
project(ursa-fuzz CXX)

set(CMAKE_CXX_STANDARD 20)
set(include "${PROJECT_SOURCE_DIR}/../../include")
find_package(OpenCL REQUIRED)
find_program(SPIRV_AS spirv-as REQUIRED)

# Each function's name and parameters, so that a new one cannot go untested.
function(declare macro header pattern)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  file(READ "${header}" text)
  string(REGEX MATCHALL "${pattern}[A-Z][A-Za-z0-9]*\\([^;]*\\)" found "${text}")
  list(TRANSFORM found REPLACE "^(ur_result_t |\n)([A-Za-z0-9]+)(.*)$" "${macro}(\\2, R\"(\\3)\")")
  list(JOIN found "\n" found)
  file(CONFIGURE OUTPUT ${macro}.inc CONTENT "${found}\n")
endfunction()
declare(UR "${include}/ur_api.h" "ur_result_t ur")
declare(CL "${OpenCL_INCLUDE_DIR}/CL/cl.h" "\ncl")

add_custom_command(OUTPUT idle.spv DEPENDS idle.spvasm
                   COMMAND "${SPIRV_AS}" --target-env spv1.2 "${PROJECT_SOURCE_DIR}/idle.spvasm" -o idle.spv)
add_library(engine STATIC engine.cpp idle.spv)
target_include_directories(engine PUBLIC "${include}" "${PROJECT_BINARY_DIR}" "${OpenCL_INCLUDE_DIR}")
target_compile_definitions(engine PRIVATE IDLE_SPV="${PROJECT_BINARY_DIR}/idle.spv")
target_link_libraries(engine PUBLIC "${adapter}")

add_executable(calls calls.cpp call.cpp world.cpp)
add_executable(text text.cpp)
foreach(target calls text)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON ENABLE_EXPORTS ON)
  target_link_libraries(${target} engine ${libfuzzer})
  if(NOT libfuzzer)
    target_sources(${target} PRIVATE seeded.cpp)
    add_test(NAME random_${target} COMMAND ${target})
    set_tests_properties(random_${target} PROPERTIES FAIL_REGULAR_EXPRESSION "panicked"
                         ENVIRONMENT "URSA_THREADS=2;URSA_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")
  endif()
endforeach()
