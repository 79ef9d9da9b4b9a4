#include "cli/invocation.hpp"

#include "base/process.hpp"
#include "base/text.hpp"
#include "cli/help.hpp"

namespace portent {
namespace {

std::vector<std::string>& invoked_words() {
  static std::vector<std::string> words;
  return words;
}

}  // namespace

void remember_invocation(const std::vector<std::string>& words) { invoked_words() = words; }

PageOrigin page_origin() {
  std::vector<std::string> command{"portent"};
  for (const std::string& word : invoked_words()) {
    if (!to_lower(word).ends_with(".html")) {
      command.push_back(word);
    } else {
      const std::size_t short_flag = word.starts_with("-o") ? 2 : 0;
      const std::size_t flag_length = word.starts_with("--") ? word.find('=') + 1 : short_flag;
      command.push_back(word.substr(0, flag_length).append("PAGE.html"));
    }
  }
  return {shell_line(command), std::string(program_version())};
}

}  // namespace portent
