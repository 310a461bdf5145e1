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

#[test]
fn more_than_the_chip_has_is_refused() {
    let grants = |target, counts: (u16, u16, u16)| {
        let mut used = Registers::default();
        (used.vgprs, used.agprs, used.sgprs) = counts;
        Descriptor::new(target).unwrap().grant(used).is_ok()
    };
    for (target, most, too_many) in [
        (Target::GFX900, (256, 0, 102), (256, 0, 103)),
        (Target::GFX1100, (256, 0, 106), (256, 1, 106)),
        (Target::GFX1100, (256, 0, 106), (257, 0, 106)),
        (Target::GFX1100, (256, 0, 106), (256, 0, 107)),
        (Target::GFX90A, (256, 256, 102), (4, 257, 102)),
    ] {
        assert!(grants(target, most) && !grants(target, too_many), "{target} {too_many:?}");
    }
    for (target, field, most) in [
        (Target::GFX900, field::USER_SGPR_COUNT, 16),
        (Target::GFX942, field::USER_SGPR_KERNARG_PRELOAD_LENGTH, 16),
        (Target::GFX1250, field::USER_SGPR_KERNARG_PRELOAD_LENGTH, 32),
        (Target::GFX900, field::GROUP_SEGMENT_FIXED_SIZE, 65536),
        (Target::GFX900, field::SGPR_BLOCKS, 13),
        (Target::GFX1100, field::VGPR_BLOCKS, 31),
        (Target::GFX1100, field::SHARED_VGPR_COUNT, 0),
        (Target::GFX90A, field::ACCUM_OFFSET_BLOCKS, 1),
    ] {
        let sets = |value| Descriptor::new(target).unwrap().set(field, value).is_ok();
        assert!(sets(most) && !sets(most + 1), "{target} {field:?}");
    }
    assert!(Descriptor::new(Target::GFX1250).unwrap().set(field::WAVEFRONT_SIZE32, 0).is_err());
}

#[test]
fn a_chip_with_the_user_sgpr_erratum_starts_a_wave32_with_16() {
    let count = |descriptor: Descriptor| descriptor.get(field::USER_SGPR_COUNT).unwrap();
    assert_eq!(count(Descriptor::new(Target::GFX1101).unwrap()), 0);
    let wide = Target::GFX1100.with_wave_size(WaveSize::Wave64).unwrap();
    let mut descriptor = Descriptor::new(wide).unwrap();
    assert_eq!(count(descriptor), 0);
    descriptor.set(field::WAVEFRONT_SIZE32, 1).unwrap();
    assert_eq!(count(descriptor), 15);
    descriptor.set(field::SYSTEM_SGPR_WORKGROUP_ID_X, 0).unwrap();
    assert_eq!(count(descriptor), 16);
    assert!(descriptor.set(field::USER_SGPR_COUNT, 2).is_err());
}

#[test]
fn finished_code_keeps_its_user_sgprs_though_they_are_too_few() {
    let stored = Descriptor::new(Target::GFX1101).unwrap().to_bytes();
    let mut descriptor = Descriptor::from_bytes(Target::GFX1100, &stored).unwrap();
    descriptor.set(field::GROUP_SEGMENT_FIXED_SIZE, 256).unwrap();
    assert_eq!(descriptor.get(field::USER_SGPR_COUNT), Some(0));
    assert!(descriptor.validate().unwrap_err().to_string().contains("erratum"));
    assert!(descriptor.set(field::GROUP_SEGMENT_FIXED_SIZE, 1 << 20).is_err());
}

#[test]
fn registers_stay_granted_whatever_is_set_later() {
    let mut descriptor = Descriptor::new(Target::GFX1100).unwrap();
    descriptor.grant(used_by(Target::GFX1100, &["v_mov_b32 v199, 0"])).unwrap();
    for is_wave32 in [0, 1] {
        descriptor.set(field::WAVEFRONT_SIZE32, is_wave32).unwrap();
        assert_eq!(descriptor.vgprs(), 200);
    }
    let mut descriptor = Descriptor::new(Target::GFX803).unwrap();
    descriptor.set(field::USER_SGPR_COUNT, 16).unwrap();
    assert_eq!(descriptor.sgprs(), Some(24));
    descriptor.grant(Registers::default()).unwrap();
    assert_eq!(descriptor.sgprs(), Some(24));
}
