# An ordinary CMake project. To build it through polyloop:
#   cmake -B out -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER_LAUNCHER="polyloop;cc"
#   cmake --build out && time out/demo
cmake_minimum_required(VERSION 3.13)
project(demo C)

add_executable(demo main.c matrix.c)
target_compile_options(demo PRIVATE -Wall -ffp-contract=off)
