file(GLOB solver_sources CONFIGURE_DEPENDS balance/*.cpp)
tonewise_host_objects(tonewise_solver ${solver_sources} exec/batch_tuner.cpp exec/workspace_plan.cpp tone/model.cpp)
tonewise_kernel_objects(tonewise_kernels exec/runtime.cpp tone/bounded.cpp tone/buffers.cpp tone/engine.cpp
                        tone/exhaustive.cpp tone/list_kernels.cpp tone/spectra.cpp tone/bit_adding.cpp)

tonewise_host_objects(tonewise_cpu_check exec/cpu_check.cpp)
set(library_objects $<TARGET_OBJECTS:tonewise_solver> $<TARGET_OBJECTS:tonewise_kernels>)
add_library(tonewise_core STATIC ${library_objects})
target_link_libraries(tonewise_core PRIVATE Kokkos::kokkoskernels fmt::fmt)

# The public library is shared and holds a static Kokkos within it, so that its users need none.
add_library(tonewise_library SHARED ${library_objects} $<TARGET_OBJECTS:tonewise_cpu_check>)
add_library(tonewise::tonewise ALIAS tonewise_library)
set_target_properties(tonewise_library PROPERTIES OUTPUT_NAME tonewise EXPORT_NAME tonewise VERSION ${PROJECT_VERSION}
                                                  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(tonewise_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(tonewise_library PUBLIC cxx_std_17)
target_link_libraries(tonewise_library PRIVATE Kokkos::kokkoskernels fmt::fmt)
target_link_options(tonewise_library PRIVATE ${TONEWISE_HIDE_STATIC_LIBRARIES})

# The field solver and the echo simulator. Neither the library nor anything that balances links them.
file(GLOB physics_sources CONFIGURE_DEPENDS field/*.cpp echo/*.cpp)
file(GLOB physics_kernel_sources CONFIGURE_DEPENDS field/*_kernels.cpp echo/*_kernels.cpp)
list(REMOVE_ITEM physics_sources ${physics_kernel_sources})
tonewise_host_objects(tonewise_physics_objects ${physics_sources} exec/dense.cpp exec/memory.cpp)
tonewise_kernel_objects(tonewise_physics_kernels ${physics_kernel_sources})

# Scenarios and results, for the command, the tests and the benchmarks.
file(GLOB io_sources CONFIGURE_DEPENDS plant/*.cpp io/*.cpp)
tonewise_host_objects(tonewise_io_objects ${io_sources})
set(io_libraries $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> OpenSSL::Crypto
                 tonewise_array_libraries)
target_link_libraries(tonewise_io_objects PRIVATE ${io_libraries} nlohmann_json::nlohmann_json)
add_library(tonewise_io STATIC $<TARGET_OBJECTS:tonewise_io_objects>)
target_link_libraries(tonewise_io PUBLIC tonewise_core PRIVATE ${io_libraries})

file(GLOB physics_io_sources CONFIGURE_DEPENDS io/physics/*.cpp)
tonewise_host_objects(tonewise_physics_io_objects ${physics_io_sources})
add_library(tonewise_physics STATIC $<TARGET_OBJECTS:tonewise_physics_objects> $<TARGET_OBJECTS:tonewise_physics_kernels>
                                    $<TARGET_OBJECTS:tonewise_physics_io_objects>)
target_link_libraries(tonewise_physics PUBLIC tonewise_io)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
tonewise_host_objects(tonewise_cli_objects ${cli_sources})
target_link_libraries(tonewise_cli_objects PRIVATE CLI11::CLI11)
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_executable(tonewise_command $<TARGET_OBJECTS:tonewise_cli_objects> $<TARGET_OBJECTS:tonewise_cpu_check>)
set_target_properties(tonewise_command PROPERTIES OUTPUT_NAME tonewise)
target_link_libraries(tonewise_command PRIVATE tonewise_physics)

find_package(Threads REQUIRED)
target_link_libraries(tonewise_io PUBLIC Threads::Threads)
if(TONEWISE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
if(MPI_FOUND)
  target_compile_definitions(tonewise_cli_objects PRIVATE TONEWISE_MPI)
  target_link_libraries(tonewise_cli_objects PRIVATE MPI::MPI_CXX)
  target_link_libraries(tonewise_command PRIVATE MPI::MPI_CXX)
endif()
