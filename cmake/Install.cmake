# `cmake --install` and CPack. The package holds only headers and sources, so it suits any machine and can be moved.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/sluice DESTINATION include)
install(DIRECTORY src DESTINATION share/sluice)
install(DIRECTORY tools DESTINATION share/sluice USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE DESTINATION share/sluice)

write_basic_package_version_file(sluiceConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/sluiceConfig.cmake cmake/Libraries.cmake cmake/Metalium.cmake cmake/OpProgram.cmake
              "${PROJECT_BINARY_DIR}/sluiceConfigVersion.cmake" DESTINATION share/sluice/cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME sluice-${PROJECT_VERSION})
  include(CPack)
endif()
