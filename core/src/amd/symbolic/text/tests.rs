//! Round trips of every value, and spellings whose bits llvm-mc 22 gave.

use std::string::String;

use gpuisa_tables::symbols::{GFX801, GFX1100, Symbols, Syntax, Syntax::*};

use super::super::is_valid;
use super::super::wait;
use super::*;
use crate::amd::WaitCounts;
use crate::types::writer::as_text;

fn written(write: impl FnOnce(&mut Writer)) -> String {
    let mut buffer = [0; 200];
    let mut out = Writer::new(&mut buffer);
    write(&mut out);
    let length = out.length();
    as_text(&buffer, length).into()
}

/// The bits of `text`, if all of it parses.
fn read(text: &str, parse: impl FnOnce(&mut Cursor) -> Result<u32, Error>) -> Option<u32> {
    let mut cursor = Cursor::new(text, None);
    let parsed = parse(&mut cursor).inspect_err(|error| assert!(error.span().is_some()));
    parsed.ok().filter(|_| cursor.at_end())
}

#[test]
fn exact_text_of_every_valid_value_parses_back() {
    let both = [
        (Hwreg, 16),
        (Sendmsg, 16),
        (Swizzle, 16),
        (BufferFormat, 7),
        (Dpp16, 9),
        (ExportTarget, 6),
        (Attribute, 8),
    ];
    let gfx8 = [(GprIdx, 4), (InterpSlot, 8), (SdwaSelect, 3), (SdwaUnused, 2)];
    let gfx11 = [(DelayAlu, 16), (Depctr, 16), (Version, 16), (Dim, 3), (Dpp8, 15)];
    for (symbols, own) in [(GFX801, &gfx8[..]), (GFX1100, &gfx11[..])] {
        for &(syntax, width) in both.iter().chain(own) {
            assert!(is_valid(symbols, syntax, 1));
            for bits in (0..1 << width).filter(|&bits| is_valid(symbols, syntax, bits)) {
                let text = written(|out| print(symbols, syntax, bits, true, out));
                assert_eq!(
                    read(&text, |cursor| parse(symbols, syntax, cursor)),
                    Some(bits),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn vendor_text_is_that_of_llvm_mc() {
    let cases: [(&Symbols, Syntax, u32, &str); 12] = [
        (GFX801, Hwreg, 0xf841, "hwreg(HW_REG_MODE, 1, 32)"),
        (GFX801, Sendmsg, 0x1a2, "sendmsg(MSG_GS, GS_OP_EMIT, 1)"),
        (GFX801, Sendmsg, 0x101, "sendmsg(1, 0, 1)"),
        (GFX801, Swizzle, 0x421, "swizzle(BITMASK_PERM,\"00000\")"),
        (GFX801, Swizzle, 0xc420, "50208"),
        (GFX801, BufferFormat, 0x51, "[BUF_NUM_FORMAT_SINT]"),
        (GFX801, Dpp16, 0x143, "row_bcast:31"),
        (GFX1100, Swizzle, 0xcfff, "swizzle(ROTATE,1,31)"),
        (GFX1100, Sendmsg, 0x11, "sendmsg(17, 0, 0)"),
        (GFX1100, DelayAlu, 0x891, "instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)"),
        (GFX1100, Depctr, 0xff9e, "depctr_sa_sdst(0)"),
        (
            GFX1100,
            Version,
            0xe001,
            "((1|UC_VERSION_W64_BIT)|UC_VERSION_W32_BIT)|UC_VERSION_MDP_BIT",
        ),
    ];
    for (symbols, syntax, bits, text) in cases {
        assert_eq!(written(|out| print(symbols, syntax, bits, false, out)), text);
    }
}

#[test]
fn other_spellings_are_taken_or_refused_as_by_llvm_mc() {
    let cases: [(&Symbols, Syntax, &str, Option<u32>); 16] = [
        (GFX1100, Hwreg, "{size:3, offset:1}", Some(0x1040)),
        (GFX1100, Hwreg, "{id:1,}", None),
        (GFX1100, Hwreg, "hwreg(HW_REG_HW_ID)", None),
        (GFX1100, Sendmsg, "sendmsg(MSG_SYSMSG, SYSMSG_OP_REG_RD)", Some(0x2f)),
        (GFX1100, Sendmsg, "sendmsg(MSG_GS, GS_OP_CUT)", None),
        (GFX801, Sendmsg, "sendmsg(2, GS_OP_NOP, 1)", Some(0x102)),
        (GFX801, Sendmsg, "sendmsg(MSG_GS, GS_OP_NOP)", None),
        (GFX801, Sendmsg, "sendmsg(MSG_GS_DONE, 0, 0)", None),
        (GFX801, GprIdx, "gpr_idx(DST,DST)", None),
        (GFX801, Swizzle, "swizzle(FFT,5)", None),
        (GFX801, Attribute, "attr33.x", None),
        (GFX1100, BufferFormat, "[BUF_NUM_FORMAT_FLOAT,BUF_DATA_FORMAT_32]", Some(0x16)),
        (GFX1100, BufferFormat, "[BUF_DATA_FORMAT_32]", None),
        (GFX1100, Depctr, "depctr_sa_sdst(0)&depctr_va_vcc(0),depctr_va_vdst(1+1)", Some(0x2f9c)),
        (GFX1100, Dim, "2D_ARRAY", Some(5)),
        (GFX1100, ExportTarget, "mrt00", None),
    ];
    for (symbols, syntax, text, bits) in cases {
        assert_eq!(read(text, |cursor| parse(symbols, syntax, cursor)), bits, "{text}");
    }
}

#[test]
fn wait_counts_survive_bits_and_text() {
    for (symbols, counter_bits) in [(GFX801, 0x0f7f), (GFX1100, 0xfff7)] {
        for bits in 0..=0xffff {
            let counts = wait::decode(symbols, bits);
            assert_eq!(symbols.wait_bits(counts.pack()), Some(bits & counter_bits));
            let text = written(|out| counters::print_waits(symbols, counts, out));
            assert_eq!(
                read(&text, |cursor| counters::parse_waits(symbols, cursor)),
                Some(bits & counter_bits)
            );
        }
    }
}

#[test]
fn a_count_at_the_maximum_has_one_representation() {
    let counts = WaitCounts::NONE.vm(15).lgkm(0);
    assert_eq!(GFX801.wait_bits(counts.pack()), None);
    let held =
        |target| crate::build(target, crate::amd::op::S_WAITCNT, counts).unwrap().wait_counts();
    assert_eq!(held(crate::Target::GFX801), Some(WaitCounts::NONE.lgkm(0)));
    assert_eq!(held(crate::Target::GFX1100), Some(counts));
    let parsed = |text| read(text, |cursor| counters::parse_waits(GFX1100, cursor));
    assert_eq!(parsed("vmcnt_sat(99) & expcnt(0)"), Some(0xfff0));
    assert_eq!(["vmcnt(64)", "vmcnt(0),", "vscnt(0)"].map(parsed), [None; 3]);
}
