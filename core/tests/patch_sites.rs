//! A patch reads only the code near its site, and must do just what reading all of it would.

use gpuisa::patch::{Detour, Patcher, Trampolines};
use gpuisa::{Assembler, ErrorKind, Target, instructions};

const TARGET: Target = Target::GFX1100;
/// Its literal is the first word of another such instruction, so a run of them reads well from any word.
const AMBIGUOUS: &str = "s_mov_b32 s0, 0xbe8000ff\n";

fn assemble(text: &str) -> Vec<u8> {
    let mut code = vec![0; 4 * text.len()];
    let mut asm = Assembler::<1>::new(TARGET, &mut code);
    asm.emit_text(text, &[]).unwrap();
    asm.finish().unwrap().to_vec()
}

/// Runs of instructions, among clauses, address sequences, delays, branches and bytes that do not decode.
fn generated(mut state: u64, length: usize) -> Vec<u8> {
    let mut below = move |limit: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % limit
    };
    let plain = [
        "s_nop 0",
        "v_add_f32 v0, v1, v2",
        "v_exp_f32 v0, v1",
        "v_fma_f32 v0, v1, v2, 10.0",
        "s_mov_b32 s0, 0xbf870051",
        "s_mov_b32 s0, 0xbf850020",
        AMBIGUOUS,
    ];
    let mut code = Vec::new();
    while code.len() < length {
        code.extend(match below(32) {
            0 => assemble(&format!("s_clause {}", below(64))),
            1 => assemble("s_getpc_b64 s[4:5]"),
            2 => assemble("s_add_u32 s4, s4, 0x100\ns_addc_u32 s5, s5, 0"),
            3 => assemble(["s_branch 0", "s_cbranch_scc0 0"][below(2) as usize]),
            4 => (below(1 << 31) as u32 * 2).to_le_bytes().into(),
            5 => assemble(plain[below(7) as usize]).repeat(below(120) as usize),
            6..16 => assemble(&format!("s_delay_alu {}", below(1 << 11))),
            _ => assemble(plain[below(7) as usize]),
        });
    }
    code
}

/// Diverts or replaces, and gives the trampoline.
fn patch(code: &mut [u8], offset: usize, new: &[u8], moves: bool) -> Result<Vec<u8>, ErrorKind> {
    let (mut patcher, mut space) = (Patcher::new(TARGET, code), [0; 64]);
    let mut trampolines = Trampolines::new(&mut space, 0x8000);
    let outcome = match moves {
        true => patcher.divert(offset, Detour::before(new), &mut trampolines).map(drop),
        false => patcher.replace(offset, new),
    };
    outcome.map(|()| trampolines.code().to_vec()).map_err(|error| error.kind())
}

/// The digests are those of a patcher that walks through the whole function for each site.
#[test]
fn every_site_of_generated_code_gives_what_reading_all_of_it_gives() {
    let news = ["", "v_nop", "v_exp_f32 v0, v1"].map(assemble);
    let digests = [1, 2, 3].map(|seed| {
        let (code, mut digest) = (generated(seed, 3000), 0u64);
        for offset in (0..code.len()).step_by(4) {
            for (new, moves) in news.iter().flat_map(|new| [(new, false), (new, true)]) {
                let mut patched = code.clone();
                let outcome = patch(&mut patched, offset, new, moves);
                let outcome = outcome.unwrap_or_else(|kind| vec![kind as u8]);
                for &byte in patched.iter().chain(&outcome) {
                    digest = (digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
                }
            }
        }
        digest
    });
    assert_eq!(digests, [5933875843161273910, 3969303554460062820, 11674700027542843430]);
}

#[test]
fn a_literal_is_no_site_however_far_back_the_proof_lies() {
    let code = assemble(&AMBIGUOUS.repeat(400));
    for offset in (0..code.len()).step_by(4 * 37) {
        let outcome = patch(&mut code.clone(), offset, &[], false);
        assert_eq!(outcome.err(), (offset % 8 != 0).then_some(ErrorKind::BadSite));
    }
}

#[test]
fn the_longest_clause_is_seen_from_its_last_instruction() {
    for member in ["s_nop 0\n", "v_fma_f32 v0, v1, v2, 10.0\n", AMBIGUOUS] {
        let code = assemble(&["s_nop 0\n".repeat(300), member.repeat(65)].join("s_clause 63\n"));
        let offsets = Vec::from_iter(instructions(TARGET, &code).map(|(offset, _)| offset));
        let [.., last, behind] = offsets[..] else { unreachable!() };
        assert_eq!(patch(&mut code.clone(), last, &[], false), Err(ErrorKind::BadSite));
        assert!(patch(&mut code.clone(), behind, &[], false).is_ok());
    }
}

#[test]
fn a_dependency_far_behind_the_site_still_follows() {
    let text = |site, cause| {
        let between = "v_nop\n".repeat(500);
        format!("v_exp_f32 v0, v1\n{site}\n{between}s_delay_alu instid0({cause})\nv_nop")
    };
    let mut code = assemble(&text("s_nop 0", "TRANS32_DEP_1"));
    patch(&mut code, 4, &assemble("v_exp_f32 v2, v3"), false).unwrap();
    assert_eq!(code, assemble(&text("v_exp_f32 v2, v3", "TRANS32_DEP_2")));
}
