#include <fmt/format.h>

#include <array>
#include <string>

#include "base/number.hpp"
#include "base/text.hpp"
#include "traces/import/ncu/metrics.hpp"
#include "traces/import/nvidia/counter_ids.hpp"

namespace portent {
namespace {

struct OpcodeClass {
  CounterId id;
  std::string_view opcodes;  ///< Each between spaces.
};

/// After the instruction set reference of the CUDA Binary Utilities. Moves, selections and the uniform data path are
/// in no class, as in the profiler's own counters by class. Nor are F2FP, F2IP, I2FP and I2IP, which do not use the
/// slow unit.
constexpr auto opcode_classes = std::to_array<OpcodeClass>({
    {nv::fp(nv::Width::fp32, nv::Fp::add), " FADD FADD32I "},
    {nv::fp(nv::Width::fp32, nv::Fp::mul), " FMUL FMUL32I "},
    {nv::fp(nv::Width::fp32, nv::Fp::fma), " FFMA FFMA32I "},
    {nv::fadd2, " FADD2 "},
    {nv::fmul2, " FMUL2 "},
    {nv::ffma2, " FFMA2 "},
    {nv::fp(nv::Width::fp32, nv::Fp::instructions),
     " FADD FADD32I FMUL FMUL32I FFMA FFMA32I FSET FSETP FMNMX FMNMX3 FCHK FSWZADD "},
    {nv::fp(nv::Width::fp64, nv::Fp::add), " DADD "},
    {nv::fp(nv::Width::fp64, nv::Fp::mul), " DMUL "},
    {nv::fp(nv::Width::fp64, nv::Fp::fma), " DFMA "},
    {nv::fp(nv::Width::fp64, nv::Fp::instructions), " DADD DMUL DFMA DSET DSETP DMNMX "},
    {nv::fp(nv::Width::fp16, nv::Fp::add), " HADD2 HADD2_32I "},
    {nv::fp(nv::Width::fp16, nv::Fp::mul), " HMUL2 HMUL2_32I "},
    {nv::fp(nv::Width::fp16, nv::Fp::fma), " HFMA2 HFMA2_32I "},
    {nv::fp(nv::Width::fp16, nv::Fp::instructions),
     " HADD2 HADD2_32I HMUL2 HMUL2_32I HFMA2 HFMA2_32I HSET2 HSETP2 HMNMX2 "},
    {nv::integer_ops,
     " IADD IADD3 IADD32I IMAD IMUL IMUL32I XMAD ISCADD ISCADD32I ISETP ISET IABS IMNMX IDP IDP4A LEA LOP LOP3 LOP32I "
     "SHF"
     " SHL SHR BMSK BREV BFE BFI FLO POPC SGXT VABSDIFF VABSDIFF4 VIADD VIADDMNMX VIMNMX VIMNMX3 "},
    {nv::special_ops, " MUFU "},
    {nv::conversion_ops, " F2F F2I I2F I2I FRND "},
    {nv::control_ops, " BRA BRX BRXU JMP JMX JMXU CALL RET EXIT BREAK BSSY BSYNC WARPSYNC YIELD KILL "},
    {nv::memory_ops,
     " LD LDG LDL LDS LDSM LDGSTS ST STG STL STS STSM ATOM ATOMG ATOMS RED REDG TEX TLD TLD4 TXD SULD SUST SUATOM "
     "SURED "},
    {nv::shuffle_ops, " SHFL REDUX "},
    {nv::barrier_ops, " BAR "},
    {nv::atomic_ops, " ATOM ATOMG RED REDG "},
    {nv::tensor_thread_instructions, " HMMA IMMA DMMA QMMA OMMA "},
});

}  // namespace

void OpcodeTally::add(std::string_view opcode, double thread_instructions) {
  is_empty_ = false;
  const std::string word = fmt::format(" {} ", opcode);
  for (const auto& [id, opcodes] : opcode_classes) {
    if (opcodes.find(word) != std::string_view::npos) sums_.set(id, sums_.get(id).value_or(0) + thread_instructions);
  }
}

void OpcodeTally::add_listed(std::string_view value) {
  const std::size_t open = value.find('(');
  if (open == std::string_view::npos || !value.ends_with(')')) return;
  for (const std::string_view instance : split(value.substr(open + 1, value.size() - open - 2), ';')) {
    const std::size_t colon = instance.find(':');
    if (colon == std::string_view::npos) continue;
    // Counts are whole, so either mark can only group digits, but for the two zeros that `--print-fp` adds.
    std::string digits(trim(instance.substr(colon + 1)));
    if (digits.ends_with(".00") || digits.ends_with(",00")) digits.resize(digits.size() - 3);
    std::erase_if(digits, [](char c) { return c == '.' || c == ','; });
    const std::optional<std::int64_t> count = parse_integer(digits);
    if (count >= 0) add(trim(instance.substr(0, colon)), static_cast<double>(*count));
  }
}

void OpcodeTally::store(Counters& counters) const {
  if (is_empty_) return;
  for (const auto& entry : opcode_classes) counters.set(entry.id, sums_.get(entry.id).value_or(0));
}

}  // namespace portent
