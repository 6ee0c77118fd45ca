# A user's project for tonewise 0.1. It must never be edited: tests/cli/test_released_library.py pins its SHA-256.
cmake_minimum_required(VERSION 3.21)
project(user_program LANGUAGES CXX)
find_package(tonewise 0.1 REQUIRED)
add_executable(user_program user_program.cpp)
target_link_libraries(user_program PRIVATE tonewise::tonewise)
