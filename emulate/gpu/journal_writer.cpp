#include "emulate/gpu/journal_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>

#include "base/error.hpp"
#include "base/io/messages.hpp"
#include "traces/file/trace_file.hpp"

namespace portent::emulation {

JournalWriter::JournalWriter(std::string folder) : folder_(std::move(folder)) { open(); }

void JournalWriter::open() {
  owner_ = ::getpid();
  path_ = fmt::format("{}/{:010}-XXXXXX", folder_, owner_);
  file_ = Descriptor(::mkostemp(path_.data(), O_CLOEXEC));
  if (!file_.is_open())
    throw Error({path_}, "cannot write: " + system_reason(), "run the program through portent emulate");
}

void JournalWriter::append(RecordKind kind, const void* body, std::size_t bytes) {
  const RecordHead head{kind, static_cast<std::uint32_t>(bytes)};
  pending_.append(reinterpret_cast<const char*>(&head), sizeof head).append(static_cast<const char*>(body), bytes);
}

std::int32_t JournalWriter::add_event(const EventRecord& record) {
  append(RecordKind::event, &record, sizeof record);
  return events_++;
}

std::int32_t JournalWriter::add_kernel(const Kernel& kernel) {
  const std::string text = trace_to_json({.kernels = {kernel}});
  append(RecordKind::kernel, text.data(), text.size());
  return kernels_++;
}

void JournalWriter::add_dependence(std::int32_t before, std::int32_t after) {
  const std::array ends{before, after};
  append(RecordKind::dependence, ends.data(), sizeof ends);
}

void JournalWriter::set_peak_memory(double bytes) { append(RecordKind::peak_memory, &bytes, sizeof bytes); }

bool JournalWriter::add_note(const std::string& text) {
  if (!notes_.insert(text).second) return false;
  append(RecordKind::note, text.data(), text.size());
  return true;
}

void JournalWriter::warn_once(const std::string& text) {
  if (add_note(text)) warn(text);
}

void JournalWriter::fail_once(const std::string& text) {
  if (!add_note(text)) return;
  append(RecordKind::failure, "", 0);
  print_error(text);
}

void JournalWriter::flush() {
  if (!pending_.empty() && owner_ != ::getpid()) open();  // Kernels are registered before a program can fork.
  while (!pending_.empty()) {
    const ssize_t sent = retry_interrupted([&] { return ::write(file_.number(), pending_.data(), pending_.size()); });
    if (sent < 0) throw Error({path_}, "cannot write: " + system_reason(), "free some space, or set TMPDIR");
    pending_.erase(0, static_cast<std::size_t>(sent));
  }
}

}  // namespace portent::emulation
