#pragma once

#include <cstdio>
#include <cstdlib>

/// Ends the program with status 3 unless the condition holds.
#define EXPECT(...)                                                         \
  do {                                                                      \
    if (!(__VA_ARGS__)) {                                                   \
      std::fprintf(stderr, "line %d failed: %s\n", __LINE__, #__VA_ARGS__); \
      std::exit(3);                                                         \
    }                                                                       \
  } while (false)

#define CALL(...) EXPECT((__VA_ARGS__) == 0)
