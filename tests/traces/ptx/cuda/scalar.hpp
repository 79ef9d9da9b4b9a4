#pragma once

// Functions that compile for the CPU and for the GPU, so that the CPU's result checks the emulator's. They need no
// header, which lets clang compile them without a CUDA toolkit.

#ifdef __CUDA_ARCH__
#define ON_BOTH __attribute__((device))
#else
#define ON_BOTH
#endif

namespace scalar {

using Word = unsigned;
using Long = unsigned long long;

ON_BOTH inline Word fold(Long value) { return static_cast<Word>(value ^ (value >> 32)); }

ON_BOTH inline Word division(Word x, Word y) {
  const int divisor = static_cast<int>(y % 2001) - 1000;
  const Long wide = Long{x} * y + 7;
  const auto negative = -static_cast<long long>(wide >> 1);
  return x / (y % 97 + 1) + x % 13 +
         (divisor != 0 ? static_cast<int>(x >> 1) / divisor + -static_cast<int>(y >> 1) % divisor : 5) +
         fold(wide / (y | 1)) + fold(negative / 1000003) + fold(wide % 1000000007);
}

ON_BOTH inline Word bit_tricks(Word x, Word y) {
  const Word rotated = (x << (y & 31)) | (x >> ((32 - y) & 31));
  const Word swapped = (x >> 24) | ((x >> 8) & 0xff00) | ((x << 8) & 0xff0000) | (x << 24);
  return rotated ^ swapped ^ ((x >> 5) & 0x3ff) ^ (static_cast<int>(x << 7) >> 20) ^ fold(Long{x} << (y & 63)) ^
         (~x & y);
}

ON_BOTH inline Word narrow_types(Word x, Word y) {
  const auto a = static_cast<signed char>(x);
  const auto b = static_cast<short>(y);
  const auto c = static_cast<unsigned short>(x >> 9);
  return a * b + c / (static_cast<unsigned char>(y) + 1) + (a < b ? a : b) + static_cast<unsigned char>(a * 3) +
         (b >> 3);
}

ON_BOTH inline Word collatz(Word x, Word y) {
  Word steps = 0;
  for (Word n = x % 200 + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) {
    if (n % 7 == y % 7) continue;
    for (Word i = 0; i < n % 3; ++i) {
      if (steps > 60 + y % 16) return steps + n;
      steps += i + 1;
    }
  }
  return steps;
}

ON_BOTH __attribute__((noinline)) inline Word fibonacci(Word n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

struct Triple {
  char tag;
  double weight;
  short parts[3];
};

ON_BOTH __attribute__((noinline)) inline Triple turned(Triple triple, Word* calls) {
  ++*calls;
  return {static_cast<char>(triple.tag + 1),
          triple.weight * 2,
          {triple.parts[2], triple.parts[0], triple.parts[*calls % 3]}};
}

ON_BOTH inline Word calls(Word x, Word y) {
  Word count = 0;
  Triple triple{'a', 1.5, {1, static_cast<short>(x), static_cast<short>(y)}};
  for (Word i = 0; i < x % 4; ++i) triple = turned(triple, &count);
  return fibonacci(y % 8) + triple.tag + static_cast<Word>(triple.weight) + triple.parts[0] * 3 + triple.parts[2] +
         count;
}

ON_BOTH inline Word sorted_on_stack(Word x, Word y) {
  Word values[9];
  for (Word i = 0; i < 9; ++i) {
    Word place = i;
    for (x = x * 1664525 + y; place > 0 && values[place - 1] > x; --place) values[place] = values[place - 1];
    values[place] = x;
  }
  return values[y % 9];
}

/// Only operations that IEEE 754 rounds in one way, and none that a compiler may fuse.
ON_BOTH inline Word reals(Word x, Word y) {
  const float a = static_cast<float>(static_cast<int>(x)) / static_cast<float>(y % 1000 + 8);
  const double b = static_cast<double>(Long{x} * y) / 3.0;
  return static_cast<int>(a) + fold(static_cast<Long>(b)) + (a < static_cast<float>(b) ? 1 : 2) +
         static_cast<int>(__builtin_floorf(a / 4096));
}

ON_BOTH inline Word indirect(Word x, Word y) {
  Word (*const table[])(Word, Word) = {division, bit_tricks, narrow_types};
  return table[x % 3](y, x);
}

constexpr Word case_count = 8;

ON_BOTH inline Word run_case(Word which, Word x, Word y) {
  switch (which) {
    case 0:
      return division(x, y);
    case 1:
      return bit_tricks(x, y);
    case 2:
      return narrow_types(x, y);
    case 3:
      return collatz(x, y);
    case 4:
      return calls(x, y);
    case 5:
      return sorted_on_stack(x, y);
    case 6:
      return reals(x, y);
    default:
      return indirect(x, y);
  }
}

ON_BOTH inline Word of_thread(Word thread) {
  return run_case(thread % case_count, thread * 2654435761U, (thread + 77) * 2246822519U);
}

}  // namespace scalar
