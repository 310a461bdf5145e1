//! What llvm-mc asks of HSA's metadata. Other keys may hold anything.

use Rule::*;

#[derive(Clone, Copy)]
pub enum Rule {
    Any,
    Integer,
    Boolean,
    Text,
    OneOf(&'static [&'static str]),
    /// With its length, if that is fixed.
    List(&'static Rule, Option<usize>),
    /// With the keys that it must have, and those that it may.
    Map(Keys, Keys),
}

pub type Keys = &'static [(&'static str, Rule)];

pub const HSA: Rule = Map(
    &[("amdhsa.version", List(&Integer, Some(2))), ("amdhsa.kernels", List(&KERNEL, None))],
    &[("amdhsa.printf", List(&Text, None))],
);

const KERNEL: Rule = Map(
    &[
        (".name", Text),
        (".symbol", Text),
        (".kernarg_segment_size", Integer),
        (".kernarg_segment_align", Integer),
        (".group_segment_fixed_size", Integer),
        (".private_segment_fixed_size", Integer),
        (".wavefront_size", Integer),
        (".sgpr_count", Integer),
        (".vgpr_count", Integer),
        (".max_flat_workgroup_size", Integer),
    ],
    &[
        (".args", List(&ARGUMENT, None)),
        (".language", OneOf(&["Assembler", "HCC", "HIP", "OpenCL C", "OpenCL C++", "OpenMP"])),
        (".language_version", List(&Integer, Some(2))),
        (".reqd_workgroup_size", List(&Integer, Some(3))),
        (".workgroup_size_hint", List(&Integer, Some(3))),
        (".vec_type_hint", Text),
        (".device_enqueue_symbol", Text),
        (".uses_dynamic_stack", Boolean),
        (".workgroup_processor_mode", Integer),
        (".sgpr_spill_count", Integer),
        (".vgpr_spill_count", Integer),
        (".uniform_work_group_size", Integer),
    ],
);

const ARGUMENT: Rule = Map(
    &[(".size", Integer), (".offset", Integer), (".value_kind", VALUE_KIND)],
    &[
        (".name", Text),
        (".type_name", Text),
        (".pointee_align", Integer),
        (".address_space", OneOf(&["constant", "generic", "global", "local", "private", "region"])),
        (".access", ACCESS),
        (".actual_access", ACCESS),
        (".is_const", Boolean),
        (".is_restrict", Boolean),
        (".is_volatile", Boolean),
        (".is_pipe", Boolean),
    ],
);

const ACCESS: Rule = OneOf(&["read_only", "read_write", "write_only"]);

#[rustfmt::skip]
const VALUE_KIND: Rule = OneOf(&[
    "by_value", "global_buffer", "dynamic_shared_pointer", "image", "pipe", "queue", "sampler",
    "hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z",
    "hidden_global_offset_x", "hidden_global_offset_y", "hidden_global_offset_z",
    "hidden_group_size_x", "hidden_group_size_y", "hidden_group_size_z",
    "hidden_remainder_x", "hidden_remainder_y", "hidden_remainder_z",
    "hidden_completion_action", "hidden_default_queue", "hidden_dynamic_lds_size", "hidden_grid_dims",
    "hidden_heap_v1", "hidden_hostcall_buffer", "hidden_multigrid_sync_arg", "hidden_none",
    "hidden_printf_buffer", "hidden_private_base", "hidden_queue_ptr", "hidden_shared_base",
]);
