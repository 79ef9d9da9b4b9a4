#include "traces/ptx/parse/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace portent::ptx {
namespace {

bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}

/// Whether `number` is a decimal literal up to its "e", so that a sign belongs to it.
bool awaits_exponent(std::string_view number) {
  return (number.ends_with('e') || number.ends_with('E')) &&
         number.find_first_not_of("0123456789.") == number.size() - 1;
}

}  // namespace

Lexer::Lexer(std::string file, std::string_view text) : file_(std::move(file)), rest_(text) { take(); }

bool Lexer::at_name() const { return !at_end() && starts_name(token_.front()); }
bool Lexer::at_number() const { return !at_end() && is_digit(token_.front()); }

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (rest_.starts_with("//") || rest_.starts_with('#')) {
      length = std::min(rest_.find_first_of("\r\n"), rest_.size());
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) throw Error({file_, line_}, "this comment never ends", "close it with */");
      length = end + 2;
    } else if (rest_.front() != ' ' && (rest_.front() < '\t' || rest_.front() > '\r')) {
      return;
    }
    for (std::size_t i = 0; i < length; ++i) {
      if (rest_[i] == '\n' || (rest_[i] == '\r' && !rest_.substr(i).starts_with("\r\n"))) ++line_;
    }
    rest_.remove_prefix(length);
  }
}

std::size_t Lexer::token_length() const {
  if (rest_.empty()) return 0;
  const char first = rest_.front();
  if (first == '"') return std::min(rest_.find_first_of("\"\n", 1), rest_.size() - 1) + 1;
  if (!starts_name(first) && !is_digit(first) && first != '.') return 1;
  std::size_t length = 1;
  while (length < rest_.size()) {
    const char c = rest_[length];
    if (starts_name(c) || is_digit(c) || (c == '.' && first != '.') ||
        ((c == '-' || c == '+') && is_digit(first) && awaits_exponent(rest_.substr(0, length)))) {
      ++length;
    } else if (rest_.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return length;
}

std::string_view Lexer::take() {
  skip_blanks();
  previous_line_ = token_line_;
  if (!rest_.empty()) token_line_ = line_;
  const std::string_view taken = std::exchange(token_, rest_.substr(0, token_length()));
  rest_.remove_prefix(token_.size());
  return taken;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (accept(token)) return;
  // A missing semicolon shows only on the next line.
  if (token == ";") token_line_ = previous_line_;
  fail_expecting(quote(token));
}

std::string_view Lexer::take_name(std::string_view what) {
  if (!at_name()) fail_expecting(what);
  return take();
}

void Lexer::skip_line() {
  const std::size_t line = token_line_;
  while (!at_end() && token_line_ == line) take();
}

void Lexer::fail_expecting(std::string_view what) const {
  if (at_end()) fail(fmt::format("syntax error: the file ends where {} should follow", what), "check that it is whole");
  fail(fmt::format("syntax error: expected {}, found {}", what, quote(token_)),
       "correct the line, or make the PTX again with nvcc -ptx");
}

void Lexer::fail(const std::string& problem, const std::string& remedy) const {
  throw Error({file_, token_line_}, problem, remedy);
}

}  // namespace portent::ptx
