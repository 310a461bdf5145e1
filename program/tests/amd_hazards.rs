//! AMD's hazards: what is found, what is mended, and what an edit may add.

use gpuisa::hazard::{Start, Tracker};
use gpuisa::{Assembler, Target, WaveSize};
use gpuisa_program::model::Module;
use gpuisa_program::object::Options;
use gpuisa_program::rewrite::{OnHazards, Rewriter};
use gpuisa_program::source::{Output, Setting, assemble};
use gpuisa_program::{ErrorKind, Result};

/// A chip, the name of a rule, and code in which `>` marks the cure that the rule asks for.
#[rustfmt::skip]
const CURED: &[(&str, &str, &str)] = &[
    ("gfx900", "Load", "global_load_dword v0, v[4:5], off | global_load_dword v1, v[4:5], off | ds_write_b32 v2, v2 | global_store_dword v[4:5], v2, off | > s_waitcnt vmcnt(2) | v_mov_b32 v3, v0"),
    ("gfx1030", "Load", "global_load_dword v0, v[4:5], off | global_store_dword v[4:5], v2, off | > s_waitcnt vmcnt(0) | v_mov_b32 v0, 1"),
    ("gfx900", "Load", "s_load_dword s0, s[4:5], 0 | s_nop 0 | s_load_dword s1, s[4:5], 4 | s_waitcnt lgkmcnt(1) | > s_waitcnt lgkmcnt(0) | s_mov_b32 s2, s0"),
    ("gfx900", "LDS", "ds_read_b32 v0, v2 | s_load_dword s0, s[4:5], 0 | ds_read_b32 v1, v2 | > s_waitcnt lgkmcnt(1) | v_mov_b32 v3, v0"),
    ("gfx1201", "Load", "s_load_b32 s0, s[4:5], 0 | s_wait_dscnt 0 | > s_wait_kmcnt 0x0 | s_mov_b32 s2, s0"),
    ("gfx1201", "Load", "global_load_b32 v0, v[4:5], off | > s_wait_loadcnt 0x0 | global_load_b32 v0, v[6:7], off"),
    ("gfx900", "Load", "top: > s_waitcnt vmcnt(0) | v_mov_b32 v1, v0 | global_load_dword v0, v[4:5], off | s_cbranch_scc0 top"),
    ("gfx900", "Load", "global_load_dword v0, v[4:5], off | s_cbranch_scc0 past | s_waitcnt vmcnt(0) | past: > s_waitcnt vmcnt(0) | v_mov_b32 v1, v0"),
    ("gfx900", "Return", "ds_read_b32 v0, v1 | > s_waitcnt lgkmcnt(0) | s_setpc_b64 s[30:31]"),
    ("gfx900", "Export", "exp mrt0 v0, v0, v0, v0 | > s_waitcnt expcnt(0) | v_mov_b32 v0, 0"),
    ("gfx600", "SMRD", "v_readfirstlane_b32 s0, v0 | > s_nop 3 | s_load_dword s2, s[0:1], 0"),
    ("gfx803", "DPP", "v_mov_b32 v0, 1 | s_nop 0 | > s_nop 0 | v_mov_b32_dpp v1, v0 row_shr:1"),
    ("gfx803", "DivFMas", "v_cmp_eq_u32 vcc, v0, v1 | s_branch past | past: > s_nop 2 | v_div_fmas_f32 v0, v1, v2, v3"),
    ("gfx803", "GetReg", "s_setreg_b32 hwreg(1), s0 | s_getreg_b32 s1, hwreg(2) | > s_nop 0 | s_getreg_b32 s1, hwreg(1)"),
    ("gfx803", "RFE", "s_setreg_b32 hwreg(3), s0 | > s_nop 0 | s_rfe_b64 s[0:1]"),
    ("gfx803", "WideStore", "flat_store_dwordx4 v[4:5], v[0:3] | > s_nop 0 | v_mov_b32 v3, 0"),
    ("gfx900", "ReadM0", "s_mov_b32 m0, 0 | > s_nop 0 | s_movrels_b32 s0, s1"),
    ("gfx900", "SoftClause", "s_load_dword s2, s[0:1], 0 | > s_nop 0 | s_load_dword s0, s[4:5], 0"),
    ("gfx900", "SoftClause", "global_load_dword v0, v[4:5], off | > s_nop 0 | global_store_dword v[4:5], v2, off"),
    ("gfx900", "Invalidate", "flat_load_dword v0, v[4:5] | > s_waitcnt vmcnt(0) | buffer_wbinvl1_vol"),
    ("gfx908", "MAI", "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3] | > s_nop 9 | v_accvgpr_read_b32 v2, a3"),
    ("gfx950", "MAIVALU", "v_mfma_f32_32x32x4_2b_f16 v[0:31], v[40:41], v[42:43], 0 | s_nop 15 | s_nop 2 | > s_nop 0 | v_mov_b32 v50, v0"),
    ("gfx950", "MAIVALU", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:11], v[16:19], 0 cbsz:4 blgp:4 | > s_nop 7 | v_mov_b32 v50, v0"),
    ("gfx942", "TransForwarding", "v_rcp_f32 v0, v1 | > s_nop 0 | v_fmac_f32 v0, v1, v2"),
    ("gfx1010", "VMEMtoScalarWrite", "global_store_dword v0, v1, s[0:1] | > s_waitcnt_depctr depctr_vm_vsrc(0) | s_mov_b32 s0, 0"),
    ("gfx1010", "SMEMtoVectorWrite", "s_load_dword s2, s[0:1], 0 | > s_mov_b32 null, 0 | v_readfirstlane_b32 s0, v0"),
    ("gfx1010", "VcmpxPermlane", "v_cmpx_eq_u32 v0, v1 | v_nop | > v_mov_b32_e32 v3, v3 | v_permlane16_b32 v2, v3, s0, s1"),
    ("gfx1010", "LdsBranchVmemWAR", "ds_write_b32 v0, v1 | s_branch past | past: > s_waitcnt_vscnt null, 0x0 | global_store_dword v[2:3], v1, off"),
    ("gfx1100", "VALUTransUse", "v_rcp_f32 v0, v1 | v_rcp_f32 v2, v1 | v_nop | v_nop | v_nop | v_nop | > s_waitcnt_depctr depctr_va_vdst(0) | v_mov_b32 v3, v0"),
    ("gfx1100 wave64", "VALUPartialForwarding", "v_mov_b32 v0, 0 | s_mov_b64 exec, -1 | v_mov_b32 v1, 0 | > s_waitcnt_depctr depctr_va_vdst(0) | v_add_f32 v2, v0, v1"),
    ("gfx1100 wave64", "VALUMaskWrite", "v_cndmask_b32 v0, v1, v2, s[2:3] | s_mov_b32 s3, 0 | > s_waitcnt_depctr depctr_sa_sdst(0) | s_mov_b32 s4, s3"),
    ("gfx1100", "LdsDirect", "v_mov_b32 v1, v0 | v_mov_b32 v2, v3 | > s_waitcnt_depctr depctr_va_vdst(1) | lds_param_load v0, attr0.x wait_vdst:15"),
    ("gfx1100", "Deallocation", "v_nop | > s_nop 0 | s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"),
    ("gfx1201", "VALUReadSGPR", "v_mov_b32 v0, s1 | s_mov_b32 s0, 1 | > s_wait_alu depctr_sa_sdst(0) | s_mov_b32 s2, s0"),
    ("gfx1201", "Expert", "s_setreg_imm32_b32 hwreg(26, 0, 2), 2 | v_mov_b32 v0, 0 | > s_wait_alu depctr_va_vdst(0) | ds_store_b32 v0, v0"),
    ("gfx1250", "XCnt", "global_store_b32 v[0:1], v2, off | > s_wait_xcnt 0x0 | v_mov_b32 v2, 0"),
    ("gfx1250", "TransCoexecution", "v_rcp_f32 v0, v1 | > v_nop | v_mov_b32 v1, 0"),
    ("gfx1250", "GetRegWaitIdle", "v_nop | > s_wait_idle | s_getreg_b32 s0, hwreg(2)"),
    ("gfx1250", "GetRegWaitIdle", "global_load_b32 v0, v[2:3], off | > s_wait_idle | s_getreg_b32 s0, hwreg(2) | v_mov_b32 v1, v0"),
    ("gfx1250", "LDS", "s_set_vgpr_msb 0x40 | ds_load_b32 v0, v1 | s_set_vgpr_msb 1 | > s_wait_dscnt 0x0 | v_mov_b32 v2, v0"),
];

/// The same for what only the mender adds.
#[rustfmt::skip]
const ORDERED: &[(&str, &str)] = &[
    ("gfx90a", "ds_write_b32 v0, v1 | global_store_dword v[2:3], v1, off | > s_waitcnt vmcnt(0) lgkmcnt(0) | s_barrier"),
    ("gfx1030", "global_store_dword v[2:3], v1, off | > s_waitcnt_vscnt null, 0x0 | s_barrier"),
    ("gfx1201", "ds_store_b32 v0, v1 | global_store_b32 v[2:3], v1, off | > s_wait_storecnt_dscnt 0x0 | s_barrier_signal -1"),
    ("gfx942", "global_load_lds_dword v[2:3], off | v_nop | global_load_dword v4, v[2:3], off | > s_waitcnt vmcnt(1) | ds_read_b32 v0, v1"),
    ("gfx803", "flat_load_dword v0, v[2:3] | flat_load_dword v1, v[2:3] | > s_waitcnt vmcnt(0) lgkmcnt(0) | v_mov_b32 v4, v0"),
    ("gfx1250", "global_store_b32 v[4:5], v3, off | global_load_b32 v2, v[0:1], off | s_wait_loadcnt 0x0 | > s_wait_xcnt 0x0 | v_mov_b32 v0, 0"),
    ("gfx1250", "global_store_b32 v[4:5], v3, off | global_load_b32 v2, v[0:1], off | s_wait_loadcnt 0x0 | global_inv | > s_wait_xcnt 0x0 | v_mov_b32 v0, 0"),
    ("gfx1030", "ds_read_b32 v9, v0 | > s_waitcnt lgkmcnt(0) | v_movrels_b32 v0, v4"),
    ("gfx1250", "s_set_vgpr_msb 0x40 | ds_load_b32 v0, v1 | s_set_vgpr_msb 0 | > s_wait_dscnt 0x0 | v_mov_b32 v2, v0"),
];

fn target(name: &str) -> Target {
    let chip = Target::from_name(name.trim_end_matches(" wave64")).unwrap();
    if name.ends_with("wave64") { chip.with_wave_size(WaveSize::Wave64).unwrap() } else { chip }
}

/// The text of a row without its cure, and with it.
fn texts(row: &str) -> [String; 2] {
    let lines = || row.split(" | ").chain(["s_endpgm"]);
    let bare = lines().map(|line| line.split('>').next().unwrap());
    [Vec::from_iter(bare).join("\n"), Vec::from_iter(lines()).join("\n").replace('>', "")]
}

fn code(target: Target, text: &str) -> Vec<u8> {
    assemble(&text.into(), Setting::new(Options::of(target))).unwrap().into_bytes().unwrap()
}

fn findings(module: &Module) -> Vec<String> {
    module.hazards().unwrap().iter().map(ToString::to_string).collect()
}

fn mended(module: &Module) -> Result<Vec<u8>> {
    Ok(Rewriter::new(module)?.on_hazards(OnHazards::Mend).finish()?.bytes)
}

fn listed(target: Target, code: &[u8]) -> Vec<String> {
    gpuisa::instructions(target, code).map(|(_, it)| it.unwrap().to_string()).collect()
}

#[test]
fn each_kind_is_found_once_with_the_line_that_cures_it() {
    for &(chip, rule, row) in CURED {
        let (target, cure) =
            (target(chip), row.split("> ").nth(1).unwrap().split(" | ").next().unwrap());
        let [bare, cured] =
            texts(row).map(|text| findings(&Module::raw(&code(target, &text), target)));
        let is_as_told = |it: &String| {
            it.contains(&format!("({rule}, ")) && it.ends_with(&format!("add `{cure}` before it"))
        };
        assert!(bare.len() == 1 && is_as_told(&bare[0]), "{row}: {bare:?}");
        assert!(cured.is_empty(), "{row}: {cured:?}");
    }
}

#[test]
fn mending_adds_that_line_and_no_more() {
    for (chip, row) in
        CURED.iter().map(|&(chip, _, row)| (chip, row)).chain(ORDERED.iter().copied())
    {
        let target = target(chip);
        let [bare, cured] = texts(row).map(|text| code(target, &text));
        assert_eq!(
            listed(target, &mended(&Module::raw(&bare, target)).unwrap()),
            listed(target, &cured),
            "{row}"
        );
    }
}

#[test]
fn what_only_the_mender_orders_is_no_finding() {
    for &(chip, row) in ORDERED.iter().filter(|(chip, _)| *chip != "gfx803") {
        let bare = code(target(chip), &texts(row)[0]);
        assert_eq!(findings(&Module::raw(&bare, target(chip))), [""; 0], "{row}");
    }
}

#[test]
fn an_assembler_with_a_tracker_leaves_no_finding() {
    for (chip, row) in
        CURED.iter().map(|&(chip, _, row)| (chip, row)).chain(ORDERED.iter().copied())
    {
        let (target, mut room) = (target(chip), [0; 512]);
        let mut tracker = Tracker::new(target, Start::Kernel).unwrap();
        let mut asm = Assembler::<2>::new(target, &mut room).tracking(&mut tracker).unwrap();
        asm.emit_text(&texts(row)[0], &[]).unwrap();
        let tracked = asm.finish().unwrap();
        assert!(tracked.len() > code(target, &texts(row)[0]).len(), "{row}");
        assert_eq!(findings(&Module::raw(tracked, target)), [""; 0], "{row}");
    }
}

#[test]
fn a_wait_for_everything_leaves_no_other_to_add() {
    for (chip, row) in [
        (
            "gfx1010",
            "exp mrt0 v0, off, off, off | global_load_dword v1, v4, s[0:1] | ds_read_b32 v2, v5 \
             | > s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0) | global_load_dword v0, v[1:2], off | s_mov_b32 s0, 0",
        ),
        ("gfx1250", "s_load_b32 s0, s[4:5], 0 | > s_wait_idle | s_getreg_b32 s0, hwreg(2)"),
    ] {
        let (target, [bare, cured], mut room) = (target(chip), texts(row), [0; 512]);
        let mut tracker = Tracker::new(target, Start::Kernel).unwrap();
        let mut asm = Assembler::<0>::new(target, &mut room).tracking(&mut tracker).unwrap();
        asm.emit_text(&bare, &[]).unwrap();
        let cured = listed(target, &code(target, &cured));
        assert_eq!(listed(target, asm.finish().unwrap()), cured);
        assert_eq!(
            listed(target, &mended(&Module::raw(&code(target, &bare), target)).unwrap()),
            cured
        );
    }
}

#[test]
fn a_load_that_only_a_mender_still_counts_is_nothing_new_to_a_checker() {
    let (target, mut room) = (Target::GFX900, [0; 2048]);
    let [mut mender, mut checker] = [(); 2].map(|()| Tracker::new(target, Start::Kernel).unwrap());
    let text = format!("ds_read_b32 v0, v1\n{}", "ds_write_b32 v1, v2\n".repeat(20));
    let mut asm = Assembler::<0>::new(target, &mut room).tracking(&mut mender).unwrap();
    asm.emit_text(&text, &[]).unwrap();
    checker.join(&mender);
    assert!(!checker.join(&mender));
}

#[test]
fn a_tracked_wait_ends_the_clause_that_it_would_stand_in() {
    let (target, mut room) = (Target::GFX1100, [0; 64]);
    let mut tracker = Tracker::new(target, Start::Kernel).unwrap();
    let mut asm = Assembler::<0>::new(target, &mut room).tracking(&mut tracker).unwrap();
    let loads = "s_load_b64 s[0:1], s[4:5], 0\ns_load_b32 s2, s[4:5], 8\ns_load_b32 s3, s[0:1], 0";
    asm.emit_text(&format!("s_clause 2\n{loads}"), &[]).unwrap();
    assert_eq!(asm.emit_text("s_branch 3", &[]).unwrap_err().kind(), gpuisa::ErrorKind::BadLabel);
    assert_eq!(asm.emit_bytes(&[0; 4]).unwrap_err().kind(), gpuisa::ErrorKind::BrokenRule);
    let lines = listed(target, asm.finish().unwrap());
    assert_eq!([&lines[0], &lines[3]], ["s_clause 0x1", "s_waitcnt lgkmcnt(0)"]);
}

#[test]
fn a_branch_that_needs_no_wait_leaves_a_clause_as_it_is() {
    let (target, mut room) = (Target::GFX1100, [0; 64]);
    let mut tracker = Tracker::new(target, Start::Kernel).unwrap();
    let mut asm = Assembler::<1>::new(target, &mut room).tracking(&mut tracker).unwrap();
    asm.emit_text("again: s_clause 2\ns_mov_b32 s0, 0\ns_cbranch_scc0 again", &[]).unwrap();
    assert_eq!(listed(target, asm.finish().unwrap())[0], "s_clause 0x2");
}

#[test]
fn a_tracker_that_is_lent_on_within_a_clause_changes_no_other_instruction() {
    let (target, mut rooms) = (Target::GFX1100, [[0; 64]; 2]);
    let ([first, second], mut tracker) = (&mut rooms, Tracker::new(target, Start::Kernel).unwrap());
    let mut asm = Assembler::<0>::new(target, first).tracking(&mut tracker).unwrap();
    asm.emit_text("s_clause 3\ns_load_b64 s[0:1], s[4:5], 0", &[]).unwrap();
    let mut asm = Assembler::<0>::new(target, second).tracking(&mut tracker).unwrap();
    asm.emit_text("s_sleep 5", &[]).unwrap();
    let refusal = asm.emit_text("s_load_b32 s3, s[0:1], 0", &[]).unwrap_err();
    assert_eq!(refusal.kind(), gpuisa::ErrorKind::BrokenRule);
    assert_eq!(listed(target, asm.finish().unwrap()), ["s_sleep 5"]);
}

#[test]
fn a_wait_that_is_taken_back_for_lack_of_room_is_still_owed() {
    use gpuisa::amd::{op::*, v};
    let (target, mut room) = (Target::GFX1201, [0; 28]);
    let mut tracker = Tracker::new(target, Start::Kernel).unwrap();
    let mut asm = Assembler::<0>::new(target, &mut room).tracking(&mut tracker).unwrap();
    asm.emit_text("global_load_b32 v0, v[4:5], off\nds_load_b32 v1, v2", &[]).unwrap();
    let too_long = asm.emit(V_FMA_F32, (v(3), v(0), v(1), v(1)));
    assert_eq!(too_long.unwrap_err().kind(), gpuisa::ErrorKind::BufferTooSmall);
    asm.emit(V_ADD_F32, (v(3), v(0), v(1))).unwrap();
    let lines = listed(target, asm.finish().unwrap());
    assert_eq!(lines[2..], ["s_wait_loadcnt_dscnt 0x0", "v_add_f32_e32 v3, v0, v1"]);
}

#[test]
fn more_loads_than_a_tracker_has_room_for_are_all_awaited() {
    let loads = String::from_iter((0..250).map(|it| {
        format!(
            "image_load v{it}, v254, s[0:7] dmask:1\ns_load_dword s{}, s[8:9], 0\n",
            10 + it % 90
        )
    }));
    for used in ["v_mov_b32 v255, v0", "v_mov_b32 v255, v131", "s_mov_b32 s0, s57"] {
        let target = Target::GFX803;
        let bare = code(
            target,
            &format!("{}{used}\ns_endpgm", loads.replace("s_load", "s_waitcnt expcnt(0)\ns_load")),
        );
        let lines = listed(target, &mended(&Module::raw(&bare, target)).unwrap());
        assert!(lines[lines.len() - 3].starts_with("s_waitcnt"), "{used}");
    }
}

#[test]
fn a_long_run_of_loads_from_the_same_registers_keeps_its_counts_exact() {
    let load = |number| format!("buffer_load_dword v{number}, v0, s[0:3], s4 offen\n");
    let loads = String::from_iter((10..70).map(load));
    let code =
        code(Target::GFX950, &format!("{loads}s_waitcnt vmcnt(59)\nv_mov_b32 v1, v10\ns_endpgm"));
    let module = Module::raw(&code, Target::GFX950);
    assert_eq!(findings(&module), [""; 0]);
    assert_eq!(mended(&module).unwrap(), code);
}

#[test]
fn a_function_starts_with_loads_in_flight_and_a_kernel_with_none() {
    let text = ".kernel k\nk: v_mov_b32 v1, v0\ns_endpgm\n.type f,@function\nf: v_mov_b32 v1, v0\ns_setpc_b64 s[30:31]";
    let setting = Setting::for_file(Options::of(Target::GFX90A), Output::Object);
    let file = assemble(&text.into(), setting).unwrap().into_bytes().unwrap();
    let module = Module::read(&file, Options::default()).unwrap();
    let found = module.hazards().unwrap();
    assert!(
        !found.is_empty()
            && found.iter().all(|it| it.consumer.name() == "f+0x0" && it.producer.is_none())
    );
    assert_eq!(
        findings(&Module::read(&mended(&module).unwrap(), Options::default()).unwrap()),
        [""; 0]
    );
}

#[test]
fn a_cure_that_would_change_an_instruction_is_refused() {
    let shift = code(Target::GFX90A, "v_nop\nv_lshlrev_b64 v[0:1], v255, v[0:1]\ns_endpgm");
    let error = mended(&Module::raw(&shift, Target::GFX90A)).unwrap_err().to_string();
    assert!(error.contains("cannot be mended") && error.contains("Shift64HighReg"), "{error}");
}

#[test]
fn a_branch_of_0x3f_words_gets_a_no_op_behind_it() {
    let bare =
        code(Target::GFX1010, "v_nop\ns_cbranch_scc0 0x3f\n.rept 0x3f\nv_nop\n.endr\ns_endpgm");
    let module = Module::raw(&bare, Target::GFX1010);
    assert!(matches!(&findings(&module)[..], [only] if only.contains("Offset3f")));
    assert_eq!(
        listed(Target::GFX1010, &mended(&module).unwrap())[1..3],
        ["s_cbranch_scc0 64", "s_nop 0"]
    );
}

#[test]
fn an_edit_is_refused_for_the_hazards_that_it_adds_and_not_for_those_that_were_there() {
    let target = Target::GFX900;
    let old = code(
        target,
        "v_mov_b32 v0, 1\ns_nop 0\nv_mov_b32_dpp v1, v0 row_shr:1\nds_read_b32 v2, v1\ns_endpgm",
    );
    let module = Module::raw(&old, target);
    let edit = |place, text: &str, on_hazards| {
        let mut rewriter = Rewriter::new(&module)?.on_hazards(on_hazards);
        rewriter.replace(rewriter.place(place)?, text)?;
        rewriter.finish().map(|it| findings(&Module::raw(&it.bytes, target)).len())
    };
    let added = "v_mov_b32 v3, v2\ns_endpgm";
    assert_eq!(edit("0", "s_nop 0\nv_mov_b32 v0, 2", OnHazards::Refuse), Ok(1));
    assert_eq!(edit("4", "", OnHazards::Refuse).unwrap_err().kind(), ErrorKind::Hazard);
    assert_eq!(edit("0x18", added, OnHazards::Refuse).unwrap_err().kind(), ErrorKind::Hazard);
    assert_eq!(edit("0x18", added, OnHazards::Allow), Ok(2));
    assert_eq!(edit("0x18", added, OnHazards::Mend), Ok(0));
}

#[test]
fn what_one_caller_of_a_subroutine_has_in_flight_is_not_reported_at_another() {
    let text = "s_call_b64 s[8:9], shared \n v_mov_b32 v1, v0 \n ds_read_b32 v0, v2 \n s_call_b64 s[8:9], shared \n s_endpgm
        shared: s_setpc_b64 s[8:9]";
    let code = code(Target::GFX900, text);
    assert_eq!(findings(&Module::raw(&code, Target::GFX900)), [""; 0]);
}

#[test]
fn a_cache_operation_has_no_address_to_wait_for() {
    let code =
        code(Target::GFX1250, "global_inv \n global_wb \n s_mov_b32 exec_lo, s0 \n s_endpgm");
    assert_eq!(findings(&Module::raw(&code, Target::GFX1250)), [""; 0]);
}

#[test]
fn what_is_surely_safe_is_no_finding() {
    for (chip, text) in [
        (
            "gfx1250",
            "scratch_store_b32 off, v0, s32 | scratch_load_b32 v0, off, s32 | s_wait_loadcnt 0 | v_mov_b32 v0, 0",
        ),
        (
            "gfx90a",
            "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, 0 | v_mfma_f32_16x16x1f32 a[0:15], v0, v1, 0 \
             | v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[0:15]",
        ),
        ("gfx803", "image_load v3, v8, s[0:7] dmask:1 | image_load v9, v0, s[0:7] dmask:1"),
    ] {
        let code = code(target(chip), &texts(text)[0]);
        assert_eq!(findings(&Module::raw(&code, target(chip))), [""; 0], "{text}");
    }
}

#[test]
fn a_tracker_adds_nothing_to_a_loop_for_what_the_code_never_does() {
    let text = "again: s_load_dword s2, s[0:1], 0 \n s_sub_u32 s6, s6, 1 \n s_cmp_lg_u32 s6, 0 \n ds_write_b32 v0, v1
        s_mov_b32 exec_lo, s7 \n s_waitcnt lgkmcnt(0) \n s_cbranch_scc1 again \n s_endpgm";
    for target in [Target::GFX900, Target::GFX1100] {
        let (mut tracker, mut room) = (Tracker::new(target, Start::Kernel).unwrap(), [0; 128]);
        let mut asm = Assembler::<1>::new(target, &mut room).tracking(&mut tracker).unwrap();
        asm.emit_text(text, &[]).unwrap();
        assert_eq!(listed(target, asm.finish().unwrap()), listed(target, &code(target, text)));
    }
}

#[test]
fn a_load_into_lds_at_the_end_of_a_loop_is_awaited_before_the_tracker_goes_back() {
    let (target, mut room) = (Target::GFX942, [0; 64]);
    let mut tracker = Tracker::new(target, Start::Kernel).unwrap();
    let mut asm = Assembler::<1>::new(target, &mut room).tracking(&mut tracker).unwrap();
    let text =
        "again: ds_write_b32 v0, v1 \n global_load_lds_dword v[2:3], off \n s_cbranch_scc1 again";
    asm.emit_text(text, &[]).unwrap();
    assert_eq!(listed(target, asm.finish().unwrap())[2], "s_waitcnt vmcnt(0)");
}

#[test]
fn an_edit_deep_in_long_raw_code_is_checked_where_it_is() {
    let (target, padding) = (Target::GFX1100, ".fill 70000, 4, 0xbf800000");
    let old = code(target, &format!("{padding}\nv_nop\nv_mov_b32 v1, v0\n{padding}\ns_endpgm"));
    let module = Module::raw(&old, target);
    let mut rewriter = Rewriter::new(&module).unwrap();
    rewriter.replace(rewriter.place("0x445c0").unwrap(), "ds_load_b32 v0, v2").unwrap();
    let error = rewriter.finish().unwrap_err().to_string();
    assert!(error.contains("`v_mov_b32_e32 v1, v0` at 0x445c8"), "{error}");
}
