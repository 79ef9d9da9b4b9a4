#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace portent::test {

using Words = std::vector<std::string>;

/// What a command of `portent` prints, given these further words. It must succeed.
std::string printed_by(Words command, const Words& more, std::string_view input = {});

/// Opens the page with the scripts of this folder inside, and runs `call` once it has loaded. A "<" in the call must
/// lie in a string.
void check_in_browser(std::string page, std::string_view call);

}  // namespace portent::test
