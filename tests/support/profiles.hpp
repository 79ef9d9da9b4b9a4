#pragma once

#include <string_view>

namespace portent::test {

/// Made up, as Nsight Systems' GPU trace on a V100: a 1 ms copy, a 2 ms kernel, 1 ms idle and a 4 ms kernel.
inline constexpr std::string_view small_timeline =
    "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Bytes (MB),"
    "Throughput (MBps),SrcMemKd,DstMemKd,Device,Ctx,Strm,Name\n"
    "0,1000000,1,,,,,,,,,,12.000,12000.000,Pinned,Device,Tesla V100-PCIE-16GB (0),1,7,[CUDA memcpy HtoD]\n"
    "1000000,2000000,2,8000,1,1,256,1,1,32,0.000,0.000,,,,,Tesla V100-PCIE-16GB (0),1,7,first\n"
    "4000000,4000000,3,8000,1,1,256,1,1,32,0.000,0.000,,,,,Tesla V100-PCIE-16GB (0),1,7,second\n";

}  // namespace portent::test
