#include "base/formats/json_writer.hpp"

#include <fmt/compile.h>

// RapidJSON adds an offset to the null pointer of an empty stack, only to compare it.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/prettywriter.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <cmath>

#include "base/text.hpp"

namespace portent {

/// RapidJSON lays out the outer containers on lines, and a second writer those that stay on one. Strings are written in
/// ASCII, so that a terminal finds no control character in them.
struct JsonWriter::State {
  using Text = rapidjson::StringBuffer;
  int indented_depth;
  int depth = 0;
  Text text;
  rapidjson::PrettyWriter<Text, rapidjson::UTF8<>, rapidjson::ASCII<>> outer{text};
  rapidjson::Writer<Text, rapidjson::UTF8<>, rapidjson::ASCII<>> inner{text};

  void write(const auto& action) { depth > indented_depth ? action(inner) : action(outer); }

  void open(rapidjson::Type type) {
    if (depth++ == indented_depth) {
      outer.RawValue("", 0, type);
      inner.Reset(text);
    }
    write([&](auto& writer) { return type == rapidjson::kObjectType ? writer.StartObject() : writer.StartArray(); });
  }

  void close(rapidjson::Type type) {
    write([&](auto& writer) { return type == rapidjson::kObjectType ? writer.EndObject() : writer.EndArray(); });
    --depth;
  }
};

JsonWriter::JsonWriter(int indented_depth) : state_(new State{indented_depth}) { state_->outer.SetIndent(' ', 2); }

JsonWriter& JsonWriter::begin_object() { return state_->open(rapidjson::kObjectType), *this; }
JsonWriter& JsonWriter::end_object() { return state_->close(rapidjson::kObjectType), *this; }
JsonWriter& JsonWriter::begin_array() { return state_->open(rapidjson::kArrayType), *this; }
JsonWriter& JsonWriter::end_array() { return state_->close(rapidjson::kArrayType), *this; }

JsonWriter& JsonWriter::value(double number) {
  return std::isfinite(number) ? raw(fmt::format(FMT_COMPILE("{}"), number == 0 ? 0.0 : number)) : null();
}

JsonWriter& JsonWriter::value(std::string_view text) {
  const std::string valid = valid_utf8(text);
  state_->write([&](auto& writer) { return writer.String(valid.data(), static_cast<unsigned>(valid.size())); });
  return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  state_->write([&](auto& writer) { return writer.RawValue(json.data(), json.size(), rapidjson::kNumberType); });
  return *this;
}

std::string JsonWriter::take() {
  std::string text(state_->text.GetString(), state_->text.GetSize());
  state_->text.Clear();
  if (state_->depth == 0 && !text.empty()) text += '\n';
  return text;
}

}  // namespace portent
