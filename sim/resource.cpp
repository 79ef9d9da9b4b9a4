#include "sim/resource.hpp"

namespace portent {
namespace {

struct ResourceNames {
  std::string_view id;
  std::string_view label;
};

constexpr ByResource<ResourceNames> resource_names{{{
    {"issue", "instruction issue"},
    {"fp16", "FP16"},
    {"fp32", "FP32"},
    {"fp64", "FP64"},
    {"integer", "integer"},
    {"special", "special functions"},
    {"matrix", "matrix units"},
    {"shared", "shared memory"},
    {"l1", "L1"},
    {"l2", "L2"},
    {"l3", "last-level cache"},
    {"dram", "DRAM"},
    {"atomics", "atomics"},
    {"latency", "latency"},
    {"launch", "launch"},
    {"compute", "compute"},
    {"communication", "communication"},
}}};

}  // namespace

std::string_view name_of(Resource resource) { return resource_names[resource].id; }

std::string_view label_of(Resource resource) { return resource_names[resource].label; }

}  // namespace portent
