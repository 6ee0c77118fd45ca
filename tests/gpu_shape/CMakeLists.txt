# The tests of the searches again, on kernels that are compiled in a GPU's shape and run on a simulated warp.

find_package(Boost QUIET COMPONENTS context)
if(NOT Boost_FOUND)
  message(STATUS "Boost.Context was not found, so the tests in a GPU's shape are left out")
  add_custom_target(tonewise_gpu_shape_tests)
  return()
endif()

get_target_property(tone_kernels tonewise_tone_kernels SOURCES)
file(GLOB together CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/device/together/*.cpp
     ${PROJECT_SOURCE_DIR}/tests/device/together_kernel_test.cpp)
function(tonewise_in_gpu_shape name)
  tonewise_kernel_objects(${name}_kernels ${tone_kernels} ${together} ${PROJECT_SOURCE_DIR}/src/device/queue.cpp
                          ${PROJECT_SOURCE_DIR}/tests/device/team_kernel_test.cpp simulated_team.cpp)
  target_compile_definitions(${name}_kernels PRIVATE TONEWISE_GPU_SHAPE)
  target_compile_options(${name}_kernels PRIVATE -O1)
  target_include_directories(${name}_kernels BEFORE PRIVATE . ..)
  target_link_libraries(${name}_kernels PRIVATE GTest::gmock Boost::context)
  # These objects define all that the library's own kernels do, so the linker takes none of those.
  add_executable(${name} $<TARGET_OBJECTS:${name}_kernels> $<TARGET_OBJECTS:tonewise_search_tests>)
  target_link_libraries(${name} PRIVATE tonewise_balance tonewise_plant Boost::context GTest::gmock_main)
endfunction()

tonewise_in_gpu_shape(tonewise_gpu_shape_tests)
gtest_discover_tests(tonewise_gpu_shape_tests DISCOVERY_MODE PRE_TEST TEST_PREFIX gpu_shape. TEST_FILTER -Heuristics.*
                     PROPERTIES TIMEOUT 600 ENVIRONMENT TONEWISE_TEST_ROUNDS=0.1)

# The same under ThreadSanitizer, with threads for lanes. scripts/check-races builds and runs it.
if(NOT TONEWISE_SANITIZE)
  tonewise_in_gpu_shape(tonewise_race_tests)
  target_sources(tonewise_race_tests_kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/pipeline_test.cpp)
  target_compile_options(tonewise_race_tests_kernels PRIVATE -fsanitize=thread -g1)
  target_link_options(tonewise_race_tests PRIVATE -fsanitize=thread)
  set_target_properties(tonewise_race_tests tonewise_race_tests_kernels PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
