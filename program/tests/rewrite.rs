//! Edits through the library, on raw code, where a listing shows all that there is.

use gpuisa::Target;
use gpuisa_program::model::{Module, Place};
use gpuisa_program::object::Options;
use gpuisa_program::rewrite::Rewriter;
use gpuisa_program::source::{Listing, Setting, assemble};
use gpuisa_program::{Error, ErrorKind, Result};

const GFX9: Target = Target::GFX900;
const GFX11: Target = Target::GFX1100;

/// `;` parts the statements.
fn code(target: Target, text: &str) -> Vec<u8> {
    let text = text.replace("; ", "\n");
    let mut assembly = assemble(&text.as_str().into(), Setting::new(Options::of(target))).unwrap();
    assert_eq!(assembly.diagnostics, []);
    assembly.chunks.swap_remove(0).code
}

fn listed(target: Target, code: &[u8]) -> String {
    let mut text = Vec::<u8>::new();
    let write = |lines: &[u8], _| {
        text.extend(lines);
        Ok::<_, Error>(())
    };
    Listing::default().write(&Module::raw(code, target), None, write).unwrap();
    String::from_utf8(text).unwrap()
}

fn edited<T>(
    target: Target,
    text: &str,
    edit: impl FnOnce(&mut Rewriter) -> Result<T>,
) -> Result<Vec<u8>> {
    let old = code(target, text);
    let module = Module::raw(&old, target);
    let mut rewriter = Rewriter::new(&module)?;
    edit(&mut rewriter)?;
    Ok(rewriter.finish()?.bytes)
}

fn at(address: u64) -> Place {
    Place { section: 0, address }
}

#[track_caller]
fn assert_becomes<T>(
    target: Target,
    old: &str,
    edit: impl FnOnce(&mut Rewriter) -> Result<T>,
    new: &str,
) {
    assert_eq!(
        listed(target, &edited(target, old, edit).unwrap()),
        listed(target, &code(target, new))
    );
}

#[track_caller]
fn assert_refused<T>(
    target: Target,
    old: &str,
    edit: impl FnOnce(&mut Rewriter) -> Result<T>,
    why: &str,
) {
    let error = edited(target, old, edit).expect_err("it is refused");
    assert!(error.to_string().contains(why), "{error}");
}

/// Edits the listing of `old` with `edit`.
fn relisted(
    target: Target,
    old: &str,
    edit: impl FnOnce(String) -> String,
) -> impl FnOnce(&mut Rewriter) -> Result<()> {
    let listing = edit(listed(target, &code(target, old)));
    move |rewriter| rewriter.replace_functions(&listing.as_str().into()).map(drop)
}

fn bare(listing: String) -> String {
    listing.lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect()
}

const LOOP: &str = "s_nop 1; .L: s_nop 2; s_cbranch_scc0 .L; s_endpgm";

#[test]
fn a_branch_runs_what_is_put_before_its_target_and_not_what_is_put_after_the_line_above() {
    let edit = |it: &mut Rewriter| {
        it.insert_before(at(4), "s_nop 7").and(it.insert_after(at(0), "s_nop 8"))
    };
    assert_becomes(
        GFX9,
        LOOP,
        edit,
        "s_nop 1; s_nop 8; .L: s_nop 7; s_nop 2; s_cbranch_scc0 .L; s_endpgm",
    );
}

#[test]
fn a_branch_to_a_removed_instruction_goes_to_the_next() {
    assert_becomes(
        GFX9,
        LOOP,
        |it| it.replace(at(4), ""),
        "s_nop 1; .L: s_cbranch_scc0 .L; s_endpgm",
    );
}

#[test]
fn new_text_has_its_own_labels_and_counts_numbers_as_if_it_were_the_only_edit() {
    let edit = |it: &mut Rewriter| {
        it.insert_before(at(0), "1: s_cbranch_vccz 1b\ns_cbranch_execz 3")?;
        it.insert_after(at(4), "s_nop 7")
    };
    let new = "1: s_cbranch_vccz 1b; s_cbranch_execz .E; s_nop 1; .L: s_nop 2; s_nop 7; s_cbranch_scc0 .L; .E: s_endpgm";
    assert_becomes(GFX9, LOOP, edit, new);
}

#[test]
fn a_failed_edit_leaves_the_others() {
    let edit = |it: &mut Rewriter| {
        assert_eq!(
            it.insert_before(at(0), "s_nop 7\ns_frob").unwrap_err().kind(),
            ErrorKind::BadText
        );
        assert_eq!(it.insert_before(at(2), "s_nop 7").unwrap_err().kind(), ErrorKind::NotFound);
        it.insert_after(at(12), &code(GFX9, "s_nop 8")[..])
    };
    assert_becomes(GFX9, LOOP, edit, &format!("{LOOP}; s_nop 8"));
}

#[test]
fn computed_addresses_follow_in_each_way_that_code_writes_them() {
    for sum in [
        "s_add_u32 s0, s0, .T-.P; s_addc_u32 s1, s1, 0",
        "s_add_u32 s0, s0, .B@rel32@lo+4; s_addc_u32 s1, s1, .B@rel32@hi+12",
        "s_sub_u32 s0, s0, .P-.B; s_subb_u32 s1, s1, 0",
        "s_add_i32 s2, .T-.P-4, 4; s_add_u32 s0, s0, s2; s_addc_u32 s1, s1, 0",
        "s_add_i32 s2, .B-.P-4, 4; s_abs_i32 s2, s2; s_sub_u32 s0, s0, s2; s_subb_u32 s1, s1, 0",
        "s_add_i32 s2, .T-.P-4, 4; s_cmp_ge_i32 s2, 0; s_cbranch_scc1 1f; s_abs_i32 s2, s2; s_sub_u32 s0, s0, s2; \
         s_subb_u32 s1, s1, 0; s_setpc_b64 s[0:1]; 1: s_add_u32 s0, s0, s2; s_addc_u32 s1, s1, 0",
    ] {
        let text = |more| {
            format!(
                ".B: s_nop 1; {more}s_getpc_b64 s[0:1]; .P: {sum}; s_setpc_b64 s[0:1]; {more}.T: s_endpgm"
            )
        };
        let jump = code(GFX9, &text("")).len() as u64 - 8;
        let edit = |it: &mut Rewriter| {
            it.insert_after(at(0), "s_nop 7").and(it.insert_after(at(jump), "s_nop 7"))
        };
        assert_becomes(GFX9, &text(""), edit, &text("s_nop 7; "));
    }
}

#[test]
fn an_address_still_counts_from_its_program_counter_when_code_comes_in_between() {
    let text = |more| {
        format!(
            "s_getpc_b64 s[0:1]; .P: {more}s_add_u32 s0, s0, .T-.P; s_addc_u32 s1, s1, 0; s_setpc_b64 s[0:1]; .T: s_endpgm"
        )
    };
    assert_becomes(GFX9, &text(""), |it| it.insert_after(at(0), "s_nop 7"), &text("s_nop 7; "));
    let edit = |listing: String| listing.replace("    s_add_u32", "s_nop 7\n    s_add_u32");
    assert_becomes(GFX9, &text(""), relisted(GFX9, &text(""), edit), &text("s_nop 7; "));
    assert_becomes(
        GFX9,
        &text(""),
        relisted(GFX9, &text(""), |it| edit(bare(it))),
        &text("s_nop 7; "),
    );
}

#[test]
fn an_address_that_cannot_be_followed_bars_only_the_edits_that_move_code() {
    let table = "s_getpc_b64 s[0:1]; s_add_u32 s0, s0, s5; s_addc_u32 s1, s1, 0; s_setpc_b64 s[0:1]; s_nop 1; s_endpgm";
    assert_refused(GFX9, table, |it| it.insert_after(at(16), "s_nop 7"), "the s_getpc_b64 at 0x0");
    assert_becomes(
        GFX9,
        table,
        |it| it.replace(at(16), "s_nop 7"),
        &table.replace("s_nop 1", "s_nop 7"),
    );
    let indexed = "s_getpc_b64 s[0:1]; .P: s_add_u32 s0, s0, .T-.P; s_addc_u32 s1, s1, 0; s_add_u32 s0, s0, s5; s_setpc_b64 s[0:1]; .T: s_nop 1; s_endpgm";
    assert_refused(GFX9, indexed, |it| it.insert_after(at(24), "s_nop 7"), "through a jump table");
}

#[test]
fn a_number_in_place_of_a_reference_is_refused_once_its_target_moves() {
    let old = "s_getpc_b64 s[0:1]; .P: s_add_u32 s0, s0, .T-.P; s_addc_u32 s1, s1, 0; s_setpc_b64 s[0:1]; .T: s_endpgm";
    let number = |it: &mut Rewriter| it.replace(at(4), "s_add_u32 s0, s0, 0x100");
    edited(GFX9, old, number).unwrap();
    assert_refused(
        GFX9,
        old,
        |it| number(it).and(it.insert_after(at(16), "s_nop 7")),
        "now has a number",
    );
}

#[test]
fn a_branch_out_of_reach_hops_through_islands_that_other_code_passes() {
    let no_ops = code(GFX9, "s_nop 7").repeat(100_000);
    let old = ".B: s_cbranch_scc0 .E; s_nop 1; s_cbranch_vccz .B; .E: s_endpgm";
    let new = edited(GFX9, old, |it| it.insert_before(at(4), &no_ops[..])).unwrap();
    let decode = |at: u64| gpuisa::decode(GFX9, &new[at as usize..]).unwrap();
    let through_hops = |mut at| loop {
        match decode(at).to_string().starts_with("s_branch") {
            true => at = decode(at).branch_target(at).unwrap(),
            false => return at,
        }
    };
    let end = new.len() as u64 - 4;
    assert_eq!(
        [0, end - 4].map(|at| through_hops(decode(at).branch_target(at).unwrap())),
        [end, 0]
    );
    let path = std::iter::successors(Some(0), |&at| (at != end).then(|| through_hops(at + 4)));
    assert_eq!(path.count(), 100_004);
    assert!(new.len() < no_ops.len() + 100);
}

#[test]
fn a_gfx1010_branch_that_comes_to_0x3f_words_gets_a_no_op() {
    let text = |count| format!("s_cbranch_scc0 .E; {}.E: s_endpgm", "s_nop 1; ".repeat(count));
    assert_becomes(Target::GFX1010, &text(62), |it| it.insert_after(at(4), "s_nop 1"), &text(63));
    assert_eq!(code(Target::GFX1010, &text(63)).len(), 4 * 66);
}

#[test]
fn a_clause_takes_in_no_ops_and_its_like_and_ends_before_anything_else() {
    let load = "global_load_b32 v0, v1, s[0:1]";
    let old = format!("s_clause 2; {load}; {load}; {load}; s_endpgm");
    let before = |address, text| move |it: &mut Rewriter| it.insert_before(at(address), text);
    assert_becomes(
        GFX11,
        &old,
        before(12, "s_nop 7"),
        &format!("s_clause 3; {load}; s_nop 7; {load}; {load}; s_endpgm"),
    );
    assert_becomes(
        GFX11,
        &old,
        before(12, load),
        &format!("s_clause 3; {load}; {load}; {load}; {load}; s_endpgm"),
    );
    assert_becomes(GFX11, &old, before(4, "s_nop 7"), &format!("s_nop 7; {old}"));
    assert_becomes(
        GFX11,
        &old,
        before(20, "v_nop"),
        &format!("s_clause 1; {load}; {load}; v_nop; {load}; s_endpgm"),
    );
    assert_becomes(
        GFX11,
        &old,
        before(12, "v_nop"),
        &format!("s_nop 0; {load}; v_nop; {load}; {load}; s_endpgm"),
    );
    assert_becomes(
        GFX11,
        &old,
        |it| it.replace(at(12), ""),
        &format!("s_clause 1; {load}; {load}; s_endpgm"),
    );
}

#[test]
fn a_delay_keeps_to_the_same_two_instructions() {
    let text = |gap, hint, more| {
        format!(
            "v_mov_b32 v0, 0; {gap}s_delay_alu {hint}; {more}v_mov_b32 v1, v0; v_mov_b32 v2, v1; s_endpgm"
        )
    };
    let old = text("", "instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)", "");
    let further =
        text("v_mov_b32 v9, 0; ", "instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_1)", "");
    assert_becomes(GFX11, &old, |it| it.insert_after(at(0), "v_mov_b32 v9, 0"), &further);
    let skipping = text("", "instskip(NEXT) | instid1(VALU_DEP_1)", "s_nop 7; ");
    assert_becomes(GFX11, &old, |it| it.insert_before(at(8), "s_nop 7"), &skipping);
    let without_cause = "s_delay_alu instskip(NEXT) | instid1(VALU_DEP_1); v_mov_b32 v1, v0; v_mov_b32 v2, v1; s_endpgm";
    assert_becomes(GFX11, &old, |it| it.replace(at(0), ""), without_cause);
}

#[test]
fn a_listing_with_numbers_for_targets_follows_with_or_without_its_comments() {
    let edit = |listing: String| {
        listing
            .replace(".L0:\n", "")
            .replace(".L0", "-2")
            .replace("    s_cbranch", "s_nop 7\n    s_cbranch")
    };
    let new = "s_nop 1; .L: s_nop 2; s_nop 7; s_cbranch_scc0 .L; s_endpgm";
    assert_becomes(GFX9, LOOP, relisted(GFX9, LOOP, edit), new);
    assert_becomes(GFX9, LOOP, relisted(GFX9, LOOP, |it| bare(edit(it))), new);
}

#[test]
fn a_copy_of_a_line_that_holds_an_address_is_refused() {
    let old = "s_getpc_b64 s[0:1]; .P: s_add_u32 s0, s0, .T-.P; s_addc_u32 s1, s1, 0; s_setpc_b64 s[0:1]; .T: s_endpgm";
    let copy = |listing: String| {
        listing + "s_add_u32 s0, s0, lit(0x10) // 000000000004: 8000FF00 00000010"
    };
    assert_refused(GFX9, old, relisted(GFX9, old, copy), "a copy of a line that holds an address");
}

const ADDRESS: &str = "s_getpc_b64 s[0:1]; .P: s_nop 1; s_add_u32 s0, s0, .T-.P; s_addc_u32 s1, s1, 0; s_setpc_b64 s[0:1]; .T: s_endpgm";

#[test]
fn an_address_counts_from_the_program_counter_that_now_feeds_it() {
    let edit =
        |it: &mut Rewriter| it.replace(at(0), "").and(it.insert_after(at(4), "s_getpc_b64 s[0:1]"));
    let moved =
        ADDRESS.replace("s_getpc_b64 s[0:1]; .P: s_nop 1;", "s_nop 1; s_getpc_b64 s[0:1]; .P:");
    assert_becomes(GFX9, ADDRESS, edit, &moved);
}

#[test]
fn an_addend_that_the_author_has_changed_counts_as_written() {
    let edit = |listing: String| {
        listing.replace("    s_add_u32", "s_nop 7\n    s_add_u32").replace("@lo+8", "@lo+12")
    };
    assert_becomes(
        GFX9,
        ADDRESS,
        relisted(GFX9, ADDRESS, edit),
        &ADDRESS.replace("s_nop 1;", "s_nop 1; s_nop 7;"),
    );
}

#[test]
fn each_sum_of_one_program_counter_follows() {
    let text = |more| {
        format!(
            "s_getpc_b64 s[0:1]; .P: s_add_u32 s2, s0, .A-.P; s_addc_u32 s3, s1, 0; s_add_u32 s4, s0, .B-.P; \
             s_addc_u32 s5, s1, 0; s_setpc_b64 s[2:3]; .A: s_nop 1; {more}.B: s_endpgm"
        )
    };
    assert_becomes(GFX9, &text(""), |it| it.insert_after(at(32), "s_nop 7"), &text("s_nop 7; "));
}

#[test]
fn code_that_is_cut_short_is_refused() {
    assert_refused(GFX9, LOOP, |it| it.insert_before(at(4), ".long 0x7e0002ff"), "cut short");
    let first_lines =
        |listing: String| listing[..listing.find("    s_endpgm").unwrap()].to_string();
    assert_refused(GFX9, LOOP, relisted(GFX9, LOOP, first_lines), "run past its end");
}
