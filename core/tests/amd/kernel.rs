//! Descriptors, used registers and padding.

use gpuisa::ErrorKind::*;
use gpuisa::amd::kernel::{self, Descriptor, Registers, field};
use gpuisa::{Target, WaveSize};

use crate::{bytes, hex, parse};

fn used_by(target: Target, lines: &[&str]) -> Registers {
    let code: String = lines.iter().map(|line| hex(parse(target, line))).collect();
    Registers::used_by(target, &bytes(&code)).unwrap()
}

#[test]
fn used_registers_count_ranges_accumulators_and_implicit_vcc() {
    let lines = ["v_mfma_f32_4x4x1f32 a[4:7], v0, v9, a[0:3]", "s_load_dwordx2 s[6:7], s[0:1], 0"];
    let used = used_by(Target::GFX90A, &lines);
    assert_eq!((used.vgprs, used.agprs, used.sgprs, used.vcc), (10, 8, 8, false));
    assert!(used_by(Target::GFX90A, &["s_cbranch_vccz 0"]).vcc);
    assert_eq!(Registers::used_by(Target::GFX90A, &[0; 3]).unwrap_err().kind(), Truncated);
}

#[test]
fn a_descriptor_grants_whole_blocks_and_reads_back_from_its_bytes() {
    let mut descriptor = Descriptor::new(Target::GFX900).unwrap();
    descriptor.grant(used_by(Target::GFX900, &["v_mov_b32 v9, s4"])).unwrap();
    descriptor.set(field::GROUP_SEGMENT_FIXED_SIZE, 0x1234).unwrap();
    descriptor.set_entry_offset(-256);
    assert_eq!(descriptor.vgprs(), 12);

    let stored = descriptor.to_bytes();
    assert_eq!(stored[..4], [0x34, 0x12, 0, 0]);
    assert_eq!(stored[16..24], (-256i64).to_le_bytes());
    assert_eq!(Descriptor::from_bytes(Target::GFX900, &stored), Ok(descriptor));
    assert_eq!(Descriptor::from_bytes(Target::GFX900, &stored[1..]).unwrap_err().kind(), Truncated);
}

#[test]
fn a_chip_with_the_sgpr_erratum_grants_96_and_no_more() {
    let granted = |line| {
        let mut descriptor = Descriptor::new(Target::GFX802).unwrap();
        let result = descriptor.grant(used_by(Target::GFX802, &[line]));
        result.map(|()| descriptor.sgprs()).map_err(|error| error.kind())
    };
    assert_eq!(granted("s_mov_b32 s0, 0"), Ok(Some(96)));
    assert_eq!(granted("s_mov_b32 s93, vcc_lo"), Ok(Some(96)));
    assert_eq!(granted("s_mov_b32 s94, vcc_lo"), Err(DoesNotFit));
}

#[test]
fn a_descriptor_gives_its_kernels_wave_size() {
    let wide = Target::GFX1100.with_wave_size(WaveSize::Wave64).unwrap();
    for target in [Target::GFX1100, wide] {
        let stored = Descriptor::new(target).unwrap().to_bytes();
        assert_eq!(Descriptor::from_bytes(Target::GFX1100, &stored).unwrap().target(), target);
    }
}

#[test]
fn a_field_that_the_chip_lacks_or_a_value_too_large_changes_nothing() {
    let mut descriptor = Descriptor::new(Target::GFX900).unwrap();
    let before = descriptor;
    assert_eq!(descriptor.get(field::TG_SPLIT), None);
    assert!(descriptor.set(field::TG_SPLIT, 1).is_err());
    assert!(descriptor.set(field::FLOAT_ROUND_MODE_32, 4).is_err());
    assert_eq!(descriptor, before);
}

#[test]
fn padding_is_s_code_end_and_needs_room() {
    let mut code = [0; 512];
    assert_eq!(kernel::pad(Target::GFX1030, &mut code, 8), Ok(256));
    assert_eq!(code[4..12], *bytes("0000000000009fbf"));
    let error = kernel::pad(Target::GFX1100, &mut code[..511], 8).unwrap_err();
    assert_eq!(error.kind(), BufferTooSmall);
}

#[test]
fn a_descriptor_lists_the_fields_of_its_chip_by_name() {
    let tg_split = |target| {
        let descriptor = Descriptor::new(target).unwrap();
        descriptor.fields().find(|(field, _)| field.name() == Some("tg_split"))
    };
    assert_eq!(tg_split(Target::GFX90A), Some((field::TG_SPLIT, 0)));
    assert_eq!(tg_split(Target::GFX900), None);
}
