//! The ways in which the rules differ from llc 22.

use gpuisa::Target;
use gpuisa::amd::encoding;
use gpuisa_program::hazards::Finding;

use super::compiled::Cure;
use super::pairs::Pair;
use crate::tally::Class;

/// llc looks back five instructions of eight bytes in a soft clause.
const CLAUSE_SIGHT: u64 = 5 * 8;
/// Its bits in `s_waitcnt`, before gfx11.
const VMCNT: u16 = 0xc00f;

pub const PAIRS: &[Class<Pair>] = &[
    Class {
        name: "the manual asks for more",
        reason: "AMD's tables of wait states decide, and llc misses some of their rows",
        rewrite: |it| like_llc(it, it.checker > it.llc && it.rule[1] != "LLVM"),
    },
    Class {
        name: "a later LLVM asks for it",
        reason: "gfx12.5 needs two v_nop before a write to MODE, which llc 22 does not know yet",
        rewrite: |it| like_llc(it, it.rule[0] == "SetRegMode"),
    },
    Class {
        name: "GDS",
        reason: "llc checks m0 for GDS and then stops, and the lifted instruction lacks its read of m0",
        rewrite: |it| {
            like_llc(
                it,
                it.checker > it.llc
                    && [&it.first, &it.second].iter().any(|it| it.ends_with(" gds")),
            )
        },
    },
    Class {
        name: "only the mender",
        reason: "llc asks for it out of caution, and no manual does: the rule is marked `mend`",
        rewrite: |it| like_llc(it, it.checker < it.llc),
    },
    Class {
        name: "a load into LDS",
        reason: "llc takes it for an instruction of the vector ALU, which needs no wait before a write to exec",
        rewrite: |it| like_llc(it, it.rule[0] == "VcmpxExecWAR" && it.first.ends_with(" lds")),
    },
    Class {
        name: "an export's priority",
        reason: "llc sets it at the function's start and behind the export, and not between the two",
        rewrite: |it| {
            (it.target == Target::GFX1150 && it.second.starts_with("exp ")).then(Default::default)
        },
    },
    Class {
        name: "llc waits early",
        reason: "it waits behind a lane mask's write, and before reading STATUS, whatever the other instruction is",
        rewrite: |it| {
            let is_early = it.first.starts_with("v_cndmask") && it.first.contains('|')
                || it.second.contains("STATUS");
            is_early.then(Default::default)
        },
    },
];

pub const CURES: &[Class<Cure>] = &[
    Class {
        name: "loads before a barrier",
        reason: "up to gfx908 llc also waits for loads there, which no register needs; it judges the function again without barriers",
        rewrite: |it| it.gap.is_before_barrier().then(Default::default),
    },
    Class {
        name: "a count beside a flat access",
        reason: "llc then waits for all, and the mender for the same load by counting only the accesses that keep their order",
        rewrite: |it| match (&it.gap.ours[..], &it.gap.theirs[..]) {
            ([ours], [theirs]) if it.has_flat => {
                let bits = ours.strip_prefix("S_WAITCNT ")?.parse::<u16>().ok()?;
                Some([format!("S_WAITCNT {}", bits & !VMCNT), theirs.clone()])
            }
            _ => None,
        },
    },
    Class {
        name: "another scalar register",
        reason: "llc takes a write to vcc_hi for one to vcc_lo, and a ttmp for an SGPR",
        rewrite: |it| {
            let is_mistaken = [" $vcc_", " $ttmp"].iter().any(|name| it.gap.next.contains(name));
            let added = it.gap.theirs.last().filter(|_| is_mistaken)?;
            added.starts_with("S_WAITCNT_DEPCTR").then(|| {
                [it.gap.ours.join("\n"), it.gap.theirs[..it.gap.theirs.len() - 1].join("\n")]
            })
        },
    },
];

/// Takes the checker's answer for llc's. The mender must still give as much.
fn like_llc(pair: &Pair, holds: bool) -> Option<[String; 2]> {
    holds.then(|| [pair.mender.min(pair.llc).to_string(), pair.llc.to_string()])
}

/// Whether a finding in compiled code breaks a rule of a manual or of llc, in a way that llc is known to overlook.
pub fn is_real(finding: &Finding) -> bool {
    let is = |rule| finding.problem.contains(rule);
    let is_dual =
        [encoding::VOPD, encoding::VOPD3].contains(&finding.consumer.instruction.form().encoding());
    let earlier = finding.producer.as_ref().unwrap_or(&finding.consumer);
    let distance = finding.consumer.offset.saturating_sub(earlier.offset);
    let [first, second] = [earlier, &finding.consumer].map(|it| it.instruction);
    let is_chained = first.operand(0) == second.operand(3) && first.opcode() != second.opcode();
    // It looks for one result where VOPD has two, and forgets a write to vcc_lo at the next to vcc_hi.
    is("TransCoexecution") && is_dual
        || is("VALUReadSGPR") && is("vcc_")
        || is("SoftClause") && distance > CLAUSE_SIGHT
        // The manuals allow a chain of matrix instructions only for the same number of passes.
        || is("(MAI, CDNA2") && is_chained
}
