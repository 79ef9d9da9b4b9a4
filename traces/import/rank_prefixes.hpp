#pragma once

#include <string_view>

#include "base/io/source.hpp"

namespace portent {

/// `srun --label`, `mpirun --tag-output`, `mpiexec -prepend-rank` and `torchrun --tee` put the rank before each line,
/// and mix the lines of the ranks. If the text ahead is such output, and its tagged lines pass `holds_results`, this
/// replaces `source` by what the ranks wrote, one after the other.
void remove_rank_prefixes(Source& source, std::string_view ahead, bool (*holds_results)(std::string_view));

}  // namespace portent
