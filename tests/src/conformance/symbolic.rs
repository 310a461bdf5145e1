//! Sweeps every value of each AMD symbolic immediate against llvm-mc, in both directions.

use std::fmt;

use anyhow::Result;
use gpuisa::text::Style;
use gpuisa_tests::chips::{self, Llvm};
use gpuisa_tests::dialect::Dialect;

use crate::Options;
use crate::tally::{Class, Comparison, REFUSED, Tally};

/// An instruction, and the first bit and the width of its symbolic field. It serves every target on
/// which llvm-mc assembles it.
#[rustfmt::skip]
const FIELDS: &[(&str, u32, u32)] = &[
    ("s_waitcnt 0",                                 0, 16),
    ("s_getreg_b32 s0, 0",                          0, 16),
    ("s_sendmsg 0",                                 0, 16),
    ("s_sendmsg_rtn_b32 s0, 0",                     0, 8),
    ("s_set_gpr_idx_mode 0",                        0, 4),
    ("s_delay_alu 0",                               0, 16),
    ("s_waitcnt_depctr 0",                          0, 16),
    ("s_version 0",                                 0, 16),
    ("ds_swizzle_b32 v0, v0",                       0, 16),
    ("tbuffer_load_format_x v0, off, s[0:3], 0",    19, 7),
    ("tbuffer_load_format_x v0, off, s[0:3], null", 55, 7),
    ("v_mov_b32_dpp v0, v0 row_shl:1",              40, 9),
    ("v_mov_b32_dpp v0, v0 dpp8:[0,0,0,0,0,0,0,0]", 52, 12),
    ("v_mov_b32_sdwa v0, v0 dst_sel:BYTE_0",        40, 2),
    ("exp mrt0 off, off, off, off",                 4, 6),
    ("v_interp_mov_f32 v0, p10, attr0.x",           0, 16),
    ("lds_param_load v0, attr0.x",                  8, 8),
];

struct Case {
    texts: Comparison,
    /// Whether llvm-mc assembles the text that it printed.
    is_spelled: bool,
    /// What LLVM 24 assembles from our text.
    later_bytes: String,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.texts.fmt(f)
    }
}

const CLASSES: &[Class<Case>] = &[
    Class {
        name: "value without a spelling",
        reason: "llvm-mc refuses the text that it prints for the value",
        rewrite: |case| (!case.is_spelled).then(|| [case.texts.ours.clone(), REFUSED.into()]),
    },
    Class {
        name: "later name",
        reason: "LLVM 22 prints a number for a message that LLVM 24 has a name for, and each answer becomes the message's bits",
        rewrite: |Case { texts, later_bytes, .. }| {
            let is_named = texts.ours.contains("(MSG_") && !texts.theirs.contains("(MSG_");
            is_named.then(|| [later_bytes, &texts.input].map(|digits| digits[..2].into()))
        },
    },
];

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    let targets = chips::DISTINCT.into_iter().filter(|&target| options.wants(target));
    for target in targets.filter(|&target| chips::llvm_disassembles(target)) {
        let dialect = Dialect::new(target);
        let codes = codes(dialect, options.quick)?;
        let printed = dialect.llvm_mc().disassemble(&codes)?;
        let texts: Vec<_> =
            printed.iter().map(|printed| printed.text().unwrap_or(REFUSED)).collect();
        let assembled = dialect.llvm_mc().assemble(&texts)?;
        let mut printing = Tally::new(format!("{target} symbolic, bytes to text"));
        let mut parsing = Tally::new(format!("{target} symbolic, text to bytes"));
        for ((code, text), assembled) in codes.iter().zip(texts).zip(assembled) {
            let ours = dialect.disassemble(code, Style::Vendor).unwrap_or(REFUSED.into());
            if ours == text {
                printing.agree();
            } else {
                let later_bytes = match ours == REFUSED {
                    true => String::new(),
                    false => dialect.ask(Llvm::V24, &[&ours])?[0].to_string(),
                };
                let texts = Comparison { input: hex::encode(code), ours, theirs: text.into() };
                let is_spelled = assembled.bytes().is_some();
                printing.differ(&Case { texts, is_spelled, later_bytes }, CLASSES);
            }
            let [ours, theirs] = [dialect.assemble(text).ok().as_deref(), assembled.bytes()]
                .map(|bytes| bytes.map_or(REFUSED.into(), hex::encode));
            parsing.compare(text, Ok(ours), &theirs);
        }
        tallies.extend([printing, parsing]);
    }
    Ok(tallies)
}

/// Each instruction of the target with each value of its field, or a spread of them if `quick`.
fn codes(dialect: Dialect, quick: bool) -> Result<Vec<Vec<u8>>> {
    const QUICK_STRIDE: u128 = 251;
    let lines: Vec<_> = FIELDS.iter().map(|field| field.0).collect();
    let mut codes = Vec::new();
    for (&(_, start, width), plain) in FIELDS.iter().zip(dialect.llvm_mc().assemble(&lines)?) {
        // A buffer's format moves to the second word only where the instruction has three.
        let Some(plain) = plain.bytes().filter(|plain| start != 55 || plain.len() > 8) else {
            continue;
        };
        let word = plain.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte));
        let cleared = word & !(((1 << width) - 1) << start);
        let values =
            (0..1 << width).filter(|value| !quick || *value < 512 || value % QUICK_STRIDE == 0);
        codes.extend(
            values.map(|value| (cleared | value << start).to_le_bytes()[..plain.len()].to_vec()),
        );
    }
    Ok(codes)
}
