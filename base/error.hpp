#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace portent {

/// A place in a user's input. Line 0 stands for the whole file.
struct Location {
  std::string file;
  std::size_t line = 0;
};

/// Bad input. what() reads "FILE:LINE: problem; remedy". The problem quotes the offending value.
class Error : public std::runtime_error {
 public:
  Error(const std::string& problem, const std::string& remedy);
  Error(const Location& where, const std::string& problem, const std::string& remedy);
};

/// A command line that cannot be meant as written.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace portent
