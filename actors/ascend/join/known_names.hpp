// The names that the join compares with, or gives out itself.
#pragma once

#include "decode/records.hpp"
#include "record/names.hpp"

namespace npupipe::actors {

struct KnownNames {
    core::Names& names;

    // Levels and types of spans.
    core::Name acl = names.intern("acl");
    core::Name runtime = names.intern("runtime");
    core::Name node = names.intern("node");
    core::Name model = names.intern("model");
    core::Name communication_level = names.intern("communication");
    core::Name master = names.intern("master");
    core::Name unnamed_master = names.intern("65537");
    core::Name step_info = names.intern("step_info");
    core::Name model_load = names.intern("ModelLoad");
    core::Name unnamed_model_load = names.intern("2");  ///< its number, which stands in without a dictionary

    // Types of tasks and cores.
    core::Name placeholder = names.intern("PLACE_HOLDER_SQE");
    core::Name condition = names.intern("C_CORE_SQE");  ///< waits for the AI cores, or tells them to go on
    core::Name copy = names.intern("MEMCPY_ASYNC");
    core::Name tracked_copy = names.intern(tracked_copy_type);
    core::Name tracked_copy_name = names.intern("MemcopyAsync");
    core::Name ai_core = names.intern("AI_CORE");
    core::Name ai_vector_core = names.intern("AI_VECTOR_CORE");
    core::Name ai_cpu = names.intern("AI_CPU");
    core::Name mix_aic = names.intern("MIX_AIC");
    core::Name mix_aiv = names.intern("MIX_AIV");
    core::Name ffts_plus = names.intern("FFTS_PLUS");
    core::Name communication = names.intern("COMMUNICATION");
    core::Name hccl_ai_cpu = names.intern("HCCL_AI_CPU");
    core::Name write_back = names.intern("WRITE_BACK");
    core::Name invalid = names.intern("INVALID");
};

}  // namespace npupipe::actors
