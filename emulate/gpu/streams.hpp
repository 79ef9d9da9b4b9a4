#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "devices/device.hpp"
#include "emulate/gpu/journal_writer.hpp"

namespace portent::emulation {

/// A point in a stream: the time at which it is reached, and by lane the last events before it.
struct Mark {
  double time_s = 0;
  std::map<std::int32_t, std::int32_t> events;

  void include(const Mark& other);
};

struct Stream;
/// Work for a stream. It is carried out at once, whenever the GPU would get to it.
using StreamWork = std::function<void(Stream& stream)>;

/// Work that was captured.
struct Graph {
  struct Step {
    std::size_t branch = 0;  ///< 0 for the stream that the graph is launched in.
    StreamWork work;
  };
  std::vector<Step> steps;
  std::size_t branches = 1;
};

struct Stream {
  std::int32_t lane = 0;
  bool is_blocking = true;  ///< It and the default stream wait for each other.
  Mark end;                 ///< Of all that it has been given, and has been told to wait for.
  Mark linked;              ///< The part of that which the journal has.
  Graph* capture = nullptr;
  std::size_t branch = 0;
};

/// The order and the times of the program's work, as they would be on the device. The host's clock runs only while the
/// program does, and jumps where it waits.
class Streams {
 public:
  Streams(const Device& device, JournalWriter& journal);

  /// Around each call of the program.
  void begin_call();
  void end_call();

  Stream& default_stream() { return streams_.front(); }
  Stream& create(bool is_blocking);
  /// Throws Refusal for a handle that is none of ours.
  Stream& find(const void* handle);
  void destroy(Stream& stream);

  /// Carries it out, or adds it to the graph that the stream is capturing.
  void submit(Stream& stream, StreamWork work);
  void launch(const Graph& graph, Stream& stream);
  /// Gives the stream a branch of that graph, if it is still being captured.
  void join_capture(Stream& stream, const Graph* graph);
  void end_capture(const Graph& graph);

  /// For work: puts an event with its duration at the end of the stream.
  void add_event(Stream& stream, EventRecord record);
  /// Where the stream stands now.
  Mark mark(Stream& stream);
  Mark mark_all() const;
  /// The host waits.
  void await(const Mark& mark);
  /// A call that queues nothing, so that the timeline reaches to it.
  void add_call();

 private:
  struct HostThread {
    std::int32_t lane = 0;
    Mark awaited;
  };

  HostThread& host_thread();
  std::int32_t add_host_event(EventKind kind, double duration_s);

  const Device& device_;
  JournalWriter& journal_;
  std::list<Stream> streams_;
  Mark destroyed_;
  std::vector<Stream*> branches_;
  std::map<std::thread::id, HostThread> threads_;
  std::int32_t lanes_ = 0;
  double now_s_ = 0;
  std::optional<std::chrono::steady_clock::time_point> returned_;  ///< From the last call, once there is an event.
  std::optional<std::int32_t> call_;                               ///< The event of this call, once it has queued work.
};

}  // namespace portent::emulation
