//! A typed operand means on the chip what it says, or is refused.

use gpuisa::ErrorKind::*;
use gpuisa::amd::op::*;
use gpuisa::amd::*;
use gpuisa::{Argument, Target, Vendor, build};

use crate::{hex, parse, refusal};

fn amd_targets() -> impl Iterator<Item = Target> {
    Target::all().filter(|target| target.vendor() == Vendor::Amd)
}

fn waits(target: Target, counts: WaitCounts) -> String {
    Vec::from_iter(counts.instructions(target).map(|wait| wait.unwrap().to_string())).join("; ")
}

#[test]
fn waiting_for_all_covers_stores_on_every_target() {
    let joint = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)";
    assert_eq!(waits(Target::GFX900, WaitCounts::ALL), joint);
    for target in [Target::GFX1010, Target::GFX1100] {
        assert_eq!(waits(target, WaitCounts::ALL), format!("{joint}; s_waitcnt_vscnt null, 0x0"));
        assert_eq!(refusal(build(target, S_WAITCNT, WaitCounts::ALL)), (NotOnTarget, Some(0)));
    }
    let counters =
        |target| waits(target, WaitCounts::ALL).replace("s_wait_", "").replace("cnt 0x0", "");
    assert_eq!(counters(Target::GFX1200), "load; sample; bvh; store; exp; ds; km");
    assert_eq!(counters(Target::GFX1250), "load; store; ds; km; async; tensor");
}

#[test]
fn stores_are_waited_for_with_the_counter_that_has_them() {
    let stores = WaitCounts::NONE.store(2);
    assert_eq!(waits(Target::GFX900, stores.vm(5)), "s_waitcnt vmcnt(2)");
    assert_eq!(waits(Target::GFX1030, stores), "s_waitcnt_vscnt null, 0x2");
    assert_eq!(waits(Target::GFX1200, stores), "s_wait_storecnt 0x2");
}

#[test]
fn gfx12_gets_no_count_that_it_ignores_or_cuts_short() {
    let counts = WaitCounts::NONE.lgkm(40);
    assert_eq!(refusal(build(Target::GFX1200, S_WAITCNT, counts)).0, NotOnTarget);
    assert_eq!(hex(parse(Target::GFX1200, "s_waitcnt 0")), "000089bf");
    assert_eq!(waits(Target::GFX1200, counts), "s_wait_dscnt 0x28");
    assert!(WaitCounts::NONE.vm(64).instructions(Target::GFX1200).any(|wait| wait.is_err()));
}

#[test]
fn a_number_that_the_chip_reads_as_another_is_refused() {
    for opcode in [S_MOVK_I32, S_CMOVK_I32, S_ADDK_I32, S_MULK_I32, S_CMPK_LT_I32] {
        let fits = |value: i32| build(Target::GFX900, opcode, (s(0), value)).is_ok();
        assert_eq!(
            [-32769, -32768, 32767, 32768, 40000].map(fits),
            [false, true, true, false, false]
        );
    }
    for (target, opcode, most) in [
        (Target::GFX700, S_NOP, 7),
        (Target::GFX900, S_NOP, 15),
        (Target::GFX1200, S_NOP, 127),
        (Target::GFX900, S_SETPRIO, 3),
        (Target::GFX1200, S_WAIT_KMCNT, 31),
    ] {
        let fits = |value: i32| build(target, opcode, value).is_ok();
        assert_eq!([-1, most, most + 1].map(fits), [false, true, false], "{opcode:?}");
    }
    assert_eq!(hex(build(Target::GFX1200, S_BARRIER_WAIT, -1)), "ffff94bf");
    let bits = build(Target::GFX900, S_MOVK_I32, (s(0), Argument::bits(40000)));
    assert_eq!(hex(bits), hex(parse(Target::GFX900, "s_movk_i32 s0, 40000")));
}

#[test]
fn a_byte_offset_is_bytes_on_every_target() {
    let load = |target, bytes| build(target, S_LOAD_B32, (s(2), s(0).span(2), byte_offset(bytes)));
    for (target, bytes, field) in [
        (Target::GFX600, 1020, "0xff"),
        (Target::GFX700, 0x1000, "0x400"),
        (Target::GFX803, 0x1000, "0x1000"),
        (Target::GFX1100, -8, "-0x8"),
    ] {
        assert_eq!(
            load(target, bytes),
            parse(target, &format!("s_load_dword s2, s[0:1], {field}"))
        );
    }
    for (target, bytes) in [(Target::GFX700, 6), (Target::GFX600, 1024), (Target::GFX803, -4)] {
        assert_eq!(refusal(load(target, bytes)), (BadOperand, Some(2)));
    }
}

#[test]
fn every_hardware_register_is_what_its_text_is() {
    let all = (0..=u8::MAX).map(HardwareRegister::from_number);
    for (register, name) in all.filter_map(|it| Some((it, it.name()?))) {
        let has_it = amd_targets().filter(|&target| {
            let text = parse(target, &format!("s_getreg_b32 s0, hwreg(HW_REG_{name}, 3, 29)")).ok();
            assert_eq!(build(target, S_GETREG_B32, (s(0), hwreg(register, 3, 29))).ok(), text);
            text.is_some()
        });
        assert_ne!(has_it.count(), 0, "{name}");
    }
    for (offset, size) in [(0, 0), (4, 29), (u32::MAX, 2)] {
        let read = build(Target::GFX900, S_GETREG_B32, (s(0), hwreg(hw_reg::MODE, offset, size)));
        assert_eq!(refusal(read), (BadOperand, Some(1)));
    }
}

#[test]
fn every_message_is_what_its_text_is() {
    let all = (0..=u8::MAX).map(Message::from_number);
    for (message, name) in all.filter_map(|it| Some((it, it.name()?))) {
        let with_operation = |(id, kind)| {
            let operation =
                name.strip_prefix(id)?.strip_prefix('_').filter(|&it| it != "ALLOC_REQ")?;
            Some(format!("{id}, {kind}_OP_{operation}"))
        };
        let kinds = [("GS_DONE", "GS"), ("GS", "GS"), ("SYSMSG", "SYSMSG")];
        let name = kinds.into_iter().find_map(with_operation).unwrap_or(name.into());
        let mut built = 0;
        for (stream, more) in [(0, ""), (2, ", 2"), (4, ", 4")] {
            for target in amd_targets() {
                let text = parse(target, &format!("s_sendmsg sendmsg(MSG_{name}{more})")).ok();
                assert_eq!(build(target, S_SENDMSG, sendmsg(message, stream)).ok(), text, "{name}");
                built += usize::from(text.is_some());
            }
        }
        assert_ne!(built, 0, "{name}");
    }
}

#[test]
fn every_dependency_is_what_its_text_is() {
    let all = (0..=u8::MAX).map(Dependency::from_number);
    for (counter, name) in all.filter_map(|it| Some((it, it.name()?))) {
        for (target, count) in
            amd_targets().flat_map(|it| [0, 1, 7, 8, 16].map(|count| (it, count)))
        {
            let text = parse(target, &format!("s_waitcnt_depctr depctr_{name}({count})"));
            assert_eq!(
                build(target, S_WAITCNT_DEPCTR, depctr(&[(counter, count)])).ok(),
                text.ok()
            );
        }
    }
    let both = depctr(&[(dependency::VA_VDST, 0), (dependency::SA_SDST, 0)]);
    assert_eq!(hex(build(Target::GFX1100, S_WAITCNT_DEPCTR, both)), "9e0f88bf");
}
