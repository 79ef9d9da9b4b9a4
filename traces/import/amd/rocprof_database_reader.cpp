#include "traces/import/amd/rocprof.hpp"
#include "traces/import/reader.hpp"

namespace portent {

Reader rocprof_database_reader() {
  return {"rocprof or rocprofv3 database", [](std::string_view head) { return is_rocprof_database(head) ? 3 : 0; },
          read_rocprof_file};
}

}  // namespace portent
