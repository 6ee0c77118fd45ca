# Flags for tonewise's own targets. None of them reaches a program that links the library.

include(CheckCXXCompilerFlag)

add_library(tonewise_flags INTERFACE)
target_compile_features(tonewise_flags INTERFACE cxx_std_17)
# In a header, because Kokkos' compiler launcher drops the quotes of a definition.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/version.hpp CONTENT "#define TONEWISE_VERSION \"@PROJECT_VERSION@\"\n")
target_include_directories(tonewise_flags INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_include_directories(tonewise_flags INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
# Neither math flag changes a result: they let loops with comparisons and divisions vectorise. Never add fast-math.
target_compile_options(tonewise_flags INTERFACE -Wall -Wextra -Wshadow -fno-math-errno -fno-trapping-math)
if(TONEWISE_WERROR)
  target_compile_options(tonewise_flags INTERFACE -Werror)
endif()

if(NOT TONEWISE_PORTABLE)
  foreach(flag -march=native -mprefer-vector-width=512)
    string(MAKE_C_IDENTIFIER "TONEWISE_HAS${flag}" supported)
    check_cxx_compiler_flag(${flag} ${supported})
    if(${supported})
      target_compile_options(tonewise_flags INTERFACE ${flag})
    endif()
  endforeach()
endif()

if(TONEWISE_SANITIZE)
  target_compile_options(tonewise_flags INTERFACE -fsanitize=${TONEWISE_SANITIZE} -fno-sanitize-recover=all -g1)
  # These checks of every pointer and temporary treble the time, and ASan or the processor traps most of what they find.
  target_compile_options(tonewise_flags INTERFACE -fno-sanitize=vptr,null,alignment,pointer-overflow,object-size
                                                  -fno-sanitize-address-use-after-scope)
  # With sanitizers, GCC 12 gives this warning for correct code in its own <regex>.
  target_compile_options(tonewise_flags INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_compile_definitions(tonewise_flags INTERFACE _GLIBCXX_ASSERTIONS KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK=)
  add_link_options(-fsanitize=${TONEWISE_SANITIZE})
endif()

# Another copy of Kokkos in the same process must not bind to ours.
set(TONEWISE_HIDE_STATIC_LIBRARIES $<$<PLATFORM_ID:Linux>:-Wl,--exclude-libs=ALL>)

# Most of the time goes on headers, so files are compiled eight at a time. A name in an anonymous namespace may therefore
# be used only once in a target.
function(tonewise_compile_together name)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
endfunction()

# For kernels whose speed on a CPU matters, since GCC limits the inlining in each unit.
function(tonewise_compile_apart name)
  if(NOT Kokkos_ENABLE_CUDA AND NOT TONEWISE_SANITIZE)
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  endif()
endfunction()

# Plain C++ that never meets Kokkos or nvcc. Without contraction it rounds alike on every processor.
function(tonewise_host_library name type)
  add_library(${name} ${type} ${ARGN})
  target_link_libraries(${name} PRIVATE tonewise_flags fmt::fmt)
  target_compile_options(${name} PRIVATE -ffp-contract=off)
  tonewise_compile_together(${name})
endfunction()

function(tonewise_host_objects name)
  tonewise_host_library(${name} OBJECT ${ARGN})
endfunction()

# The few files that launch kernels.
function(tonewise_kernel_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE tonewise_flags Kokkos::kokkoskernels)
  tonewise_compile_together(${name})
  if(Kokkos_ENABLE_CUDA)
    # Kokkos' launcher, which calls nvcc, cannot see past another such as ccache.
    set_target_properties(${name} PROPERTIES CXX_COMPILER_LAUNCHER "")
    # A bare -Werror reaches only the host compiler.
    if(TONEWISE_WERROR)
      target_compile_options(${name} PRIVATE --Werror=all-warnings)
    endif()
    target_compile_options(${name} PRIVATE --resource-usage)
  else()
    target_compile_options(${name} PRIVATE -fopenmp-simd -ffp-contract=fast)
    if(TONEWISE_SANITIZE)
      target_compile_options(${name} PRIVATE -O1)  # Without inlining, a kernel would take too long to run.
    endif()
  endif()
endfunction()

# The static library tonewise_<folder>, of every source under that folder but those in EXCEPT. The files that match
# KERNELS are compiled with Kokkos. USES names other folders, and LIBRARIES outside ones.
function(tonewise_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;KERNELS;LIBRARIES;EXCEPT")
  set(target tonewise_${folder})
  list(TRANSFORM arg_USES PREPEND tonewise_)
  list(TRANSFORM arg_KERNELS PREPEND ${folder}/)
  list(TRANSFORM arg_EXCEPT PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(arg_KERNELS)
    file(GLOB kernels CONFIGURE_DEPENDS ${arg_KERNELS})
  endif()
  list(REMOVE_ITEM sources ${kernels} ${arg_EXCEPT})
  tonewise_host_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
  # Everything compiles at once: only linking needs the other folders.
  set_target_properties(${target} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
  if(kernels)
    tonewise_kernel_objects(${target}_kernels ${kernels})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_kernels>)
    target_link_libraries(${target} INTERFACE $<LINK_ONLY:Kokkos::kokkoskernels>)
  endif()
endfunction()
