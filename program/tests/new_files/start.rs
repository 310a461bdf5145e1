//! The names of what an AMD kernel starts with. These are the registers that clang 22 reads.

use gpuisa::Target;
use gpuisa::amd::{s, ttmp, v};
use gpuisa::text::Symbol::{Constant, Register};
use gpuisa_program::model::Declaration;
use gpuisa_program::source::start_symbol;

#[test]
fn names_follow_the_chip_and_the_stack() {
    for (target, stack, name, meaning) in [
        (Target::GFX700, 0, ".param.1", Some(Constant(2))),
        (Target::GFX803, 0, ".param.1", Some(Constant(8))),
        (Target::GFX803, 0, ".param.2", None),
        (Target::GFX900, 0, ".kernarg_ptr", Some(Register(s(0).span(2)))),
        (Target::GFX900, 4, ".kernarg_ptr", Some(Register(s(4).span(2)))),
        (Target::GFX900, 4, ".scratch_buffer", Some(Register(s(0).span(4)))),
        (Target::GFX900, 4, ".scratch_offset", Some(Register(s(9)))),
        (Target::GFX942, 4, ".scratch_offset", None),
        (Target::GFX942, 4, ".workgroup_id.y", Some(Register(s(3)))),
        (Target::GFX1100, 0, ".workgroup_id.x", Some(Register(s(13)))),
        (Target::GFX1101, 0, ".workgroup_id.x", Some(Register(s(2)))),
        (Target::GFX1201, 0, ".workgroup_id.x", Some(Register(ttmp(9)))),
        (Target::GFX1201, 0, ".workgroup_id.x.mask", Some(Constant(0xffff_ffff))),
        (Target::GFX1201, 0, ".workgroup_id.y.mask", Some(Constant(0xffff))),
        (Target::GFX1030, 0, ".workitem_id.z", Some(Register(v(2)))),
        (Target::GFX90A, 0, ".workitem_id.z", Some(Register(v(0)))),
        (Target::GFX90A, 0, ".workitem_id.z.shift", Some(Constant(20))),
        (Target::GFX90A, 0, ".workitem_id.w", None),
    ] {
        let kernel = Declaration::new("k").parameter(8).parameter(4).stack(stack);
        assert_eq!(start_symbol(target, &kernel, name), meaning, "{name} on {target}");
    }
}
