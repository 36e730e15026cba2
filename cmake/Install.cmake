# The `development` component: the libraries, their headers, and what find_package(litho) and pkg-config read.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/litho)
set(version_file ${PROJECT_BINARY_DIR}/litho-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)

install(TARGETS litho tensorflowlite_c EXPORT litho
        LIBRARY COMPONENT development INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/litho TYPE INCLUDE COMPONENT development)
install(EXPORT litho NAMESPACE litho:: FILE litho-config.cmake DESTINATION ${config_dir} COMPONENT development)
install(FILES ${version_file} DESTINATION ${config_dir} COMPONENT development)

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(${CMAKE_CURRENT_LIST_DIR}/litho.pc.in litho.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/litho.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

# The `bundle` component: one folder, for an application to ship, with both libraries and those that they link.
if(NOT CMAKE_CROSSCOMPILING)
  set(into_bundle LIBRARY DESTINATION . COMPONENT bundle EXCLUDE_FROM_ALL)
  install(TARGETS litho tensorflowlite_c RUNTIME_DEPENDENCY_SET litho_bundle ${into_bundle} NAMELINK_SKIP)
  install(RUNTIME_DEPENDENCY_SET litho_bundle PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|pthread|gcc_s|stdc[+][+])[.]"
          ${into_bundle})
endif()
