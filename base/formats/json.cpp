#include "base/formats/json.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <new>
#include <string>

#include "base/limits.hpp"
#include "base/measurement.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

using JsonElement = simdjson::dom::element;
using JsonBits = std::array<std::uintptr_t, 2>;

JsonBits bits_of(JsonElement element) { return std::bit_cast<JsonBits>(element); }

std::string pointer_token(std::string_view key) {
  std::string token;
  for (const char c : key) token += c == '~' ? "~0" : c == '/' ? "~1" : std::string(1, c);
  return token;
}

/// The JSON pointer from `from` down to `wanted`. Searched only for an error, so that reading keeps no paths.
std::optional<std::string> pointer_to(JsonElement from, JsonBits wanted) {
  if (bits_of(from) == wanted) return "";
  if (simdjson::dom::object members; from.get(members) == simdjson::SUCCESS) {
    for (const auto& [key, value] : members) {
      if (const auto rest = pointer_to(value, wanted)) return fmt::format("/{}{}", pointer_token(key), *rest);
    }
  } else if (simdjson::dom::array items; from.get(items) == simdjson::SUCCESS) {
    std::size_t index = 0;
    for (const JsonElement item : items) {
      if (const auto rest = pointer_to(item, wanted)) return fmt::format("/{}{}", index, *rest);
      ++index;
    }
  }
  return std::nullopt;
}

/// Reads every value, and stops at the first that is malformed.
bool walk_json(simdjson::ondemand::value value, std::size_t depth) {
  using simdjson::ondemand::json_type;
  json_type type{};
  if (depth >= limits::nesting || value.type().get(type) != simdjson::SUCCESS) return false;
  simdjson::ondemand::value inner;
  if (type == json_type::object) {
    for (auto member : value.get_object()) {
      if (member.value().get(inner) != simdjson::SUCCESS || !walk_json(inner, depth + 1)) return false;
    }
  } else if (type == json_type::array) {
    for (auto item : value.get_array()) {
      if (item.get(inner) != simdjson::SUCCESS || !walk_json(inner, depth + 1)) return false;
    }
  }
  return type != json_type::number || value.get_double().error() == simdjson::SUCCESS;
}

}  // namespace

struct JsonValue::Document {
  std::string file;
  std::string json;
  simdjson::dom::document tree;

  /// The tree knows no positions, so a second parser finds the value again; or, with no pointer, the first fault.
  std::size_t offset_of(const std::optional<std::string>& pointer) const {
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document cursor;
    simdjson::ondemand::value value;
    const char* place = nullptr;
    if (parser.iterate(std::string_view(json), json.capacity()).get(cursor) != simdjson::SUCCESS) return json.size();
    if (pointer) {
      if (cursor.at_pointer(*pointer).get(value) != simdjson::SUCCESS) return 0;
    } else if (cursor.get_value().get(value) != simdjson::SUCCESS || walk_json(value, 0)) {
      return json.size();
    }
    return cursor.current_location().get(place) == simdjson::SUCCESS ? place - json.data() : json.size();
  }

  Location location_at(std::size_t offset) const {
    return {file, 1 + static_cast<std::size_t>(std::ranges::count(std::string_view(json).substr(0, offset), '\n'))};
  }

  [[noreturn]] void refuse_syntax() const {
    const std::string_view text = std::string_view(json).substr(0, json.find_last_not_of(" \t\r\n") + 1);
    const bool is_unbalanced = std::ranges::count(text, '{') > std::ranges::count(text, '}');
    const std::size_t offset = is_unbalanced ? text.size() : std::min(offset_of(std::nullopt), text.size());
    const std::string_view rest = text.substr(text.rfind('\n', offset) + 1);
    throw Error(location_at(offset),
                fmt::format("the JSON is {} at {}", is_unbalanced ? "cut short" : "malformed",
                            quote(trim(rest.substr(0, rest.find('\n'))))),
                "correct it, or write the file again");
  }
};

JsonValue JsonValue::parse(Source& source) {
  auto document = std::make_shared<Document>();
  document->file = source.name();
  document->json = source.read_all();
  simdjson::dom::parser parser;
  JsonElement root;
  simdjson::error_code failure = parser.allocate(document->json.size(), limits::nesting + 1);
  if (failure == simdjson::SUCCESS) failure = parser.parse_into_document(document->tree, document->json).get(root);
  if (failure == simdjson::MEMALLOC) throw std::bad_alloc();
  if (failure == simdjson::DEPTH_ERROR) {
    throw Error(document->location_at(document->offset_of(std::nullopt)),
                fmt::format("the JSON is nested deeper than the limit of {}", limits::nesting), "flatten it");
  }
  if (failure != simdjson::SUCCESS) document->refuse_syntax();
  return {std::move(document), bits_of(root)};
}

void JsonValue::reject(std::string_view problem, std::string_view remedy) const {
  const auto element = std::bit_cast<JsonElement>(handle_);
  const std::string pointer = pointer_to(document_->tree.root(), handle_).value_or("");
  throw Error(document_->location_at(document_->offset_of(pointer)),
              fmt::format("{} is {}, which {}", pointer.empty() ? "the content" : printable(pointer),
                          quote(simdjson::minify(element)), problem),
              std::string(remedy));
}

template <class T>
T JsonValue::as(std::string_view wanted) const {
  T value{};
  if (std::bit_cast<JsonElement>(handle_).get(value) != simdjson::SUCCESS) reject(fmt::format("is not {}", wanted));
  return value;
}

bool JsonValue::is_object() const { return std::bit_cast<JsonElement>(handle_).is_object(); }
bool JsonValue::flag() const { return as<bool>("true or false"); }
std::string_view JsonValue::text() const { return as<std::string_view>("text"); }
double JsonValue::number() const { return as<double>("a number"); }

double JsonValue::amount() const {
  const double value = number();
  if (const std::string_view fault = fault_of_measurement(value, largest_derived_figure); !fault.empty()) reject(fault);
  return value;
}

std::int64_t JsonValue::integer(std::int64_t least, std::int64_t most) const {
  const double value = number();
  if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most)) {
    reject(fmt::format("is not a whole number from {} to {}", least, most));
  }
  return static_cast<std::int64_t>(value);
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  JsonElement member;
  if (as<simdjson::dom::object>("an object").at_key(key).get(member) != simdjson::SUCCESS || member.is_null())
    return std::nullopt;
  return JsonValue(document_, bits_of(member));
}

JsonValue JsonValue::at(std::string_view key) const {
  std::optional<JsonValue> member = find(key);
  if (!member) reject(fmt::format("lacks \"{}\"", key));
  return std::move(*member);
}

void JsonValue::for_each_member(const std::function<void(std::string_view, const JsonValue&)>& visit) const {
  JsonValue member = *this;
  for (const auto& [key, value] : as<simdjson::dom::object>("an object")) {
    member.handle_ = bits_of(value);
    if (!value.is_null()) visit(key, member);
  }
}

void JsonValue::for_each_item(const std::function<void(const JsonValue&)>& visit) const {
  JsonValue item = *this;
  for (const JsonElement element : as<simdjson::dom::array>("an array")) {
    item.handle_ = bits_of(element);
    visit(item);
  }
}

}  // namespace portent
