#include "traces/import/amd/layouts.hpp"
#include "traces/import/amd/rocprof.hpp"
#include "traces/import/reader.hpp"

namespace portent {

Reader rocprof_json_reader() {
  return {"rocprofv3 JSON",
          [](std::string_view head) { return amd::signed_layout_of(head) == amd::Layout::json ? 3 : 0; },
          read_rocprof_file};
}

}  // namespace portent
