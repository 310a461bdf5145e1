//! Flow graphs, the solver and live registers.

use std::collections::BTreeSet;

use gpuisa::RegisterFile;
use gpuisa_program::flow::{Graph, Join, Pass};
use gpuisa_program::model::Module;
use gpuisa_program::object::Options;
use gpuisa_program::source::text::Source;
use gpuisa_program::source::{Setting, assemble};

/// Gives `look` the graph of raw code, which counts as a function that is called.
fn with_graph<T>(chip: &str, lines: &str, look: impl FnOnce(&Graph) -> T) -> T {
    let text = format!(".target {chip}\n{}\n", lines.replace(" | ", "\n"));
    let source = Source::new("", text.as_bytes());
    let code = assemble(&source, Setting::new(Options::default())).unwrap().into_bytes().unwrap();
    let module = Module::raw(&code, chip.parse().unwrap());
    let graphs = module.graphs().unwrap();
    look(&graphs.of(graphs.functions()[0]))
}

/// Each block's exit and successors. One that is never reached is `-`, and a further entry has a `*`.
fn shape(graph: &Graph) -> String {
    let blocks = graph.blocks().iter().enumerate().map(|(index, block)| match block.is_reached {
        true => {
            let mark = if index != 0 && block.entry.is_some() { "*" } else { "" };
            format!("{mark}{:?}{:?}", block.exit, graph.successors(index))
        }
        false => "-".into(),
    });
    Vec::from_iter(blocks).join(" ")
}

#[test]
fn blocks_end_as_their_last_instructions_say() {
    let far = "s_getpc_b64 s[4:5] | .La: s_add_u32 s4, s4, .Lb-.La | .Lc: s_addc_u32 s5, s5, 0";
    for (chip, lines, expected) in [
        (
            "gfx900",
            "s_nop 0 | .La: s_nop 0 | s_cbranch_scc0 .La | s_endpgm | s_nop 0",
            "Next[1] Branch[1, 2] End[] *Outside[]",
        ),
        ("gfx900", "s_setpc_b64 s[30:31] | s_nop 0", "Return[] *Outside[]"),
        ("gfx900", "s_setpc_b64 s[4:5] | s_endpgm", "Unknown[] *End[]"),
        ("gfx900", "s_swappc_b64 s[30:31], s[4:5] | s_nop 0", "Outside[]"),
        ("gfx900", "s_cbranch_scc0 100 | s_endpgm", "Outside[1] End[]"),
        ("gfx900", "s_nop 0 | .long 0xffffffff | s_endpgm", "Undecoded[] *End[]"),
        (
            "gfx900",
            &format!("{far} | s_setpc_b64 s[4:5] | s_nop 0 | .Lb: s_endpgm"),
            "Branch[2] *Next[2] End[]",
        ),
        (
            "gfx900",
            &format!("s_cbranch_scc0 .Lc | {far} | s_setpc_b64 s[4:5] | .Lb: s_endpgm"),
            "Branch[2, 1] Next[2] Unknown[] *End[]",
        ),
        (
            "gfx900",
            "s_call_b64 s[2:3], .La | s_call_b64 s[2:3], .La | s_endpgm | .La: s_setpc_b64 s[2:3]",
            "Call[3] Call[3] End[] Resume[1, 2]",
        ),
        ("sm_90", "@P0 EXIT | @P1 BRA .La | NOP | .La: EXIT", "End[1] Branch[3, 2] Next[3] End[]"),
        (
            "sm_90",
            "@P0 CALL.REL.NOINC .La | EXIT | .La: RET.REL.NODEC R2 0x0",
            "Call[2, 1] End[] Resume[1]",
        ),
    ] {
        assert_eq!(with_graph(chip, lines, shape), expected, "{lines}");
    }
}

#[test]
fn compiled_code_has_no_unknown_branch() {
    let mut exits = BTreeSet::new();
    for name in [
        "calls-sm_90.cubin",
        "calls-cuda12-sm_80.cubin",
        "tables-sm_120.cubin",
        "amd/callers.hsaco",
    ] {
        let file =
            std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let module = Module::read(&file, Options::default()).unwrap();
        let graphs = module.graphs().unwrap();
        for graph in graphs.functions().iter().map(|&function| graphs.of(function)) {
            exits.extend(graph.order().iter().map(|&it| format!("{:?}", graph.blocks()[it].exit)));
        }
    }
    assert_eq!(Vec::from_iter(exits), ["Branch", "Call", "End", "Next", "Resume", "Return"]);
}

/// The blocks that may have run.
#[derive(Clone, Default)]
struct Passed(BTreeSet<usize>);

impl Join for Passed {
    fn join(&mut self, other: &Self) -> bool {
        let before = self.0.len();
        self.0.extend(&other.0);
        self.0.len() != before
    }
}

#[test]
fn the_last_visit_of_a_block_covers_every_path_to_it() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..200 {
        let mut line = |number| {
            let branch = ["s_branch", "s_cbranch_scc0", "s_cbranch_scc0"][random.usize(..3)];
            format!(".L{number}: {branch} .L{}", random.usize(..=12))
        };
        let lines = Vec::from_iter((0..12).map(&mut line)).join(" | ") + " | .L12: s_endpgm";
        with_graph("gfx900", &lines, |graph| {
            let mut last = Vec::new();
            let visit = |block, state: &mut Passed, pass| {
                if pass == Pass::Last {
                    let (mut expected, mut open) = (BTreeSet::new(), vec![block]);
                    while let Some(block) = open.pop() {
                        let earlier = graph.predecessors(block).iter().copied();
                        open.extend(
                            earlier
                                .filter(|&it| graph.blocks()[it].is_reached && expected.insert(it)),
                        );
                    }
                    assert_eq!(state.0, expected, "{lines}");
                    last.push(block);
                }
                state.0.insert(block);
                false
            };
            assert_eq!(graph.solve(|_| Passed::default(), visit), Ok(false));
            assert_eq!(last, graph.order());
        });
    }
}

/// What is live of `file` before the instruction with the index `at`, of the first 12 and those from 256 to 267.
fn live(chip: &str, lines: &str, at: usize, file: RegisterFile) -> Vec<u16> {
    with_graph(chip, lines, |graph| {
        let numbers =
            Vec::from_iter(graph.live().unwrap().before(at).of(file).map(|it| it.first()));
        numbers.into_iter().filter(|&it| it < 512 && it % 256 < 12).collect()
    })
}

#[test]
fn a_register_is_live_while_any_path_or_lane_may_read_it() {
    use RegisterFile as File;
    let (all, used) = (Vec::from_iter(0..12), "ds_write_b32 v1, v1 | s_endpgm");
    let banks = Vec::from_iter((0..12).chain(256..268));
    let masked = "s_and_saveexec_b64 s[0:1], vcc | v_mov_b32 v1, 0";
    let subroutine = "CALL.REL.NOINC .La | STS [R1], R2 | MOV R3, RZ | CALL.REL.NOINC .La | STS [R3], R2 | EXIT \
        | .La: MOV R2, R4 | RET.REL.NODEC R20 0x0";
    for (chip, lines, at, file, expected) in [
        (
            "gfx900",
            ".La: s_add_u32 s0, s1, s0 | s_mov_b32 s2, 0 | s_cbranch_scc0 .La | s_endpgm",
            1,
            File::S,
            &[0, 1][..],
        ),
        ("gfx900", &format!("v_mov_b32 v1, v2 | {used}"), 0, File::V, &[2]),
        ("gfx900", &format!("{masked} | {used}"), 0, File::V, &[]),
        ("gfx900", &format!("{masked} | s_mov_b64 exec, s[0:1] | {used}"), 0, File::V, &[1]),
        (
            "gfx900",
            &format!("v_mov_b32 v2, 0 | v_mov_b32_dpp v1, v2 row_shr:1 | {used}"),
            0,
            File::V,
            &[1, 2],
        ),
        ("gfx900", "s_movrels_b32 s0, s4 | s_endpgm", 0, File::S, &all),
        ("gfx900", "s_movreld_b32 s0, s4 | s_cmp_eq_u32 s0, 0 | s_endpgm", 0, File::S, &[0, 4]),
        (
            "gfx900",
            "s_set_gpr_idx_on s0, gpr_idx(SRC0) | v_mov_b32 v0, v1 | s_endpgm",
            0,
            File::V,
            &banks,
        ),
        (
            "gfx900",
            "s_set_gpr_idx_on s0, gpr_idx(SRC0) | s_set_gpr_idx_off | v_mov_b32 v0, v1 | s_endpgm",
            0,
            File::V,
            &[1],
        ),
        (
            "gfx1250",
            "s_set_vgpr_msb 1 | v_mov_b32 v1, v2 | s_set_vgpr_msb 0 | v_mov_b32 v0, v1 | s_endpgm",
            0,
            File::V,
            &[1, 2, 258],
        ),
        ("gfx1250", "s_swap_pc_i64 s[30:31], s[4:5] | s_endpgm", 0, File::V, &banks),
        ("gfx900", "s_setpc_b64 s[4:5]", 0, File::S, &all),
        ("sm_90", "@P0 MOV R0, RZ | MOV R1, RZ | STS [R0], R1 | EXIT", 0, File::R, &[0]),
        ("sm_90", subroutine, 0, File::R, &[1, 4]),
        ("sm_90", subroutine, 3, File::R, &[3, 4]),
        ("sm_90", subroutine, 7, File::R, &[1, 2, 3, 4]),
    ] {
        assert_eq!(live(chip, lines, at, file), expected, "{lines} at {at}");
    }
}

#[test]
fn neither_the_stack_pointer_nor_a_uniform_register_that_another_path_may_hold_is_free() {
    with_graph("sm_90", "MOV R0, UR0 | STS [R0], R0 | EXIT", |graph| {
        let live = graph.live().unwrap();
        let free = [RegisterFile::R, RegisterFile::UR]
            .map(|file| live.free(1, file).next().unwrap().first());
        assert_eq!(free, [2, 1]);
    });
}

#[test]
fn what_a_warpgroup_matrix_may_still_read_is_not_free() {
    with_graph("sm_90a", "HGMMA.64x8x16.F32 R24, R4, gdesc[UR4], R24, gsb0 | EXIT", |graph| {
        let free = graph.live().unwrap().free(1, RegisterFile::R).map(|it| it.first());
        assert_eq!(Vec::from_iter(free.take(4)), [0, 2, 3, 8]);
    });
}

#[test]
fn free_registers_end_with_the_last_that_the_chip_has() {
    use RegisterFile as File;
    for (chip, file, last) in [
        ("gfx900", File::V, Some(255)),
        ("gfx1250", File::V, Some(1023)),
        ("gfx900", File::A, None),
        ("gfx90a", File::A, Some(255)),
        ("gfx900", File::S, Some(101)),
        ("gfx1100", File::S, Some(105)),
        ("gfx803", File::TTMP, Some(11)),
        ("gfx900", File::R, None),
        ("sm_90", File::V, None),
        ("sm_90", File::R, Some(254)),
        ("sm_90", File::UR, Some(62)),
    ] {
        let end = if chip.starts_with("sm") { "EXIT" } else { "s_endpgm" };
        let free = with_graph(chip, end, |graph| graph.live().unwrap().free(0, file).last());
        assert_eq!(free.map(|it| it.first()), last, "{} on {chip}", file.name());
    }
}

#[test]
fn a_lane_mask_overlaps_its_live_registers() {
    with_graph("gfx900", "v_cndmask_b32 v0, v1, v2, vcc | s_endpgm", |graph| {
        let live = graph.live().unwrap();
        assert_eq!([0, 1].map(|at| live.before(at).overlaps(gpuisa::amd::VCC)), [true, false]);
    });
}
