#include "traces/import/amd/layouts.hpp"
#include "traces/import/amd/rocprof.hpp"
#include "traces/import/reader.hpp"

namespace portent {

Reader rocprof_reader() {
  return {.name = "rocprof or rocprof-compute CSV",
          .recognise =
              [](std::string_view head) {
                const amd::Layout layout = amd::layout_of(head);
                return layout != amd::Layout::none && !amd::is_recording(layout) ? 2 : 0;
              },
          .read = read_rocprof_file};
}

}  // namespace portent
