#pragma once

#include <set>
#include <string>

#include "base/io/file_descriptor.hpp"
#include "emulate/journal.hpp"
#include "traces/kernel.hpp"

namespace portent::emulation {

/// This process's journal.
class JournalWriter {
 public:
  /// Throws Error if the file cannot be made.
  explicit JournalWriter(std::string folder);

  /// Both give its number.
  std::int32_t add_event(const EventRecord& record);
  std::int32_t add_kernel(const Kernel& kernel);
  void add_dependence(std::int32_t before, std::int32_t after);
  void set_peak_memory(double bytes);
  /// Tell the user at once, and each text only once. The trace keeps it as a note.
  void warn_once(const std::string& text);
  void fail_once(const std::string& text);
  /// Throws Error for a full disk.
  void flush();

 private:
  void open();
  void append(RecordKind kind, const void* body, std::size_t bytes);
  bool add_note(const std::string& text);

  std::string folder_;
  pid_t owner_ = 0;
  std::string path_;
  Descriptor file_;
  std::string pending_;
  std::int32_t events_ = 0;
  std::int32_t kernels_ = 0;
  std::set<std::string> notes_;
};

}  // namespace portent::emulation
