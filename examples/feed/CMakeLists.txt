# cmake -S . -B build -DCMAKE_PREFIX_PATH=<where Kiln is installed> && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(Feed LANGUAGES C)

find_package(KilnScore REQUIRED)
add_executable(feed feed.c)
target_link_libraries(feed PRIVATE Kiln::score)
