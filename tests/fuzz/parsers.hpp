#pragma once

#include <functional>
#include <map>
#include <string>

namespace portent::test {

/// Reads any bytes to a result or to an Error. Anything else that happens is a fault.
using Parser = std::function<void(const std::string& bytes)>;

/// Every parser that we wrote, by name. A new profiler format joins by being registered.
std::map<std::string, Parser> fuzzed_parsers();
/// False if the parser refuses the bytes with an Error.
bool accepts(const Parser& parser, const std::string& bytes);

}  // namespace portent::test
