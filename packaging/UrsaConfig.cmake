# find_package(Ursa) defines:
#   Ursa::ur_loader  the Unified Runtime API: its headers and library
#   Ursa::ursa       the ursa command, for add_test(COMMAND Ursa::ursa run -- ...)
if(TARGET Ursa::ur_loader)
  return()
endif()

get_filename_component(_ursa_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(Ursa::ur_loader SHARED IMPORTED)
set_target_properties(Ursa::ur_loader PROPERTIES
  IMPORTED_LOCATION "${_ursa_prefix}/lib/libur_loader.so.0"
  IMPORTED_SONAME libur_loader.so.0
  INTERFACE_INCLUDE_DIRECTORIES "${_ursa_prefix}/include")

add_executable(Ursa::ursa IMPORTED)
set_target_properties(Ursa::ursa PROPERTIES IMPORTED_LOCATION "${_ursa_prefix}/bin/ursa")

unset(_ursa_prefix)
