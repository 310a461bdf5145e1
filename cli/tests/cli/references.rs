//! Symbols in listings, and in the text of edits that make code grow.

use crate::patch::{assert_refused, patch, with_listing};
use crate::run::{DATA, DATA_OBJECT, RATIO, SAXPY, code_of, gpuisa, statements};

const ADDRESS_OF_WEIGHTS: &str = "s_getpc_b64 s[2:3]\ns_add_u32 s2, s2, weights@rel32@lo+4\ns_addc_u32 s3, s3, weights@rel32@hi+12";

fn bare(file: &[u8]) -> String {
    gpuisa("dis --bare", file).output()
}

/// The lines that `new` has beyond `old`, which must all be there in their order.
fn added_lines(old: &str, new: &str) -> Vec<String> {
    let is_code = |line: &&str| !["s_nop 0", "s_code_end"].contains(line);
    let mut old = statements(old).into_iter().filter(is_code).peekable();
    let added =
        statements(new).into_iter().filter(is_code).filter(|line| old.next_if_eq(line).is_none());
    let added = added.map(String::from).collect();
    assert_eq!(old.next(), None);
    added
}

#[test]
fn relocations_and_computed_addresses_show_as_the_same_symbols() {
    for file in [DATA, DATA_OBJECT] {
        let listing = bare(file);
        for text in
            ["weights@rel32@lo+4", "counter@rel32@hi+12", "weigh@rel32@lo+4", "count@rel32@lo+4"]
        {
            assert!(listing.contains(&format!(", {text}\n")), "{text}");
        }
    }
}

#[test]
fn a_listing_never_turns_a_relocation_into_0_unseen() {
    gpuisa("asm", gpuisa("dis", DATA_OBJECT).output())
        .says(1, &["needs a linker", "weights@rel32@lo"]);
    let exact =
        gpuisa("asm", gpuisa("dis --exact", DATA_OBJECT).output()).says(0, &["still to be linked"]);
    assert!(exact.code() == code_of(DATA_OBJECT));
    for command in ["dis", "dis --exact"] {
        let listing = gpuisa(command, DATA).output();
        assert!(gpuisa("asm", statements(&listing).join("\n")).code() == code_of(DATA));
    }
}

#[test]
fn a_bare_listing_differs_only_where_the_code_does() {
    let (outcome, after) = patch(DATA, &["--before", "weigh", "s_cbranch_execz 1f\n1:"], "");
    assert_eq!(outcome.output(), "weigh+0x0:\n+ s_cbranch_execz 0\n");
    assert_eq!(
        added_lines(&bare(DATA), &bare(&after)),
        ["s_cbranch_execz .L0_weigh", ".L0_weigh:"]
    );
}

#[test]
fn new_code_can_name_the_files_data_before_and_after_linking() {
    for file in [DATA, DATA_OBJECT] {
        let (outcome, after) = patch(file, &["--before", "smooth", ADDRESS_OF_WEIGHTS], "");
        outcome.output();
        assert_eq!(added_lines(&bare(file), &bare(&after)).join("\n"), ADDRESS_OF_WEIGHTS);
    }
    let through_table =
        patch(DATA, &["--before", "smooth", "s_mov_b32 s0, counter@gotpcrel32@lo"], "");
    assert_refused(DATA, through_table, &["needs a linker"]);
}

#[test]
fn a_function_that_grows_by_pages_leaves_every_other_reference_as_it_reads() {
    for file in [DATA, DATA_OBJECT] {
        let listing = gpuisa("dis --function count", file).output();
        let (outcome, after) = with_listing(
            file,
            &listing.replace("\ncount:", &format!("\ncount:{}", "\ns_nop 7".repeat(5000))),
        );
        let report = outcome.output();
        assert!(report.lines().count() < 110 && report.contains("+ ... 4900 more"), "{report}");
        assert_eq!(added_lines(&bare(file), &bare(&after)), ["s_nop 7"; 5000]);
        assert_eq!(
            gpuisa("info", &after).output().lines().nth(2),
            gpuisa("info", file).output().lines().nth(2)
        );
    }
}

#[test]
fn a_call_returns_to_what_is_put_after_it() {
    let (outcome, after) =
        patch(RATIO, &["--before", "ratio+0x130", "NOP", "--after", "ratio+0x130", "NOP"], "");
    outcome.says(0, &["no control bits"]);
    let listing = bare(&after);
    assert!(
        listing.contains("MOV R2, 0x150 ;\n    NOP ;\n    CALL.REL.NOINC `($__internal_0_"),
        "{listing}"
    );
}

#[test]
fn a_file_is_not_patched_for_another_chip() {
    let outcome = patch(SAXPY, &["--target", "gfx1030", "--at", "saxpy+0x10", "s_nop 0"], "");
    assert_refused(SAXPY, outcome, &["it is for gfx1100, and would not run code for gfx1030"]);
}

#[test]
fn a_listing_without_a_subroutines_label_still_edits_that_subroutine() {
    let listing = gpuisa("dis --exact", RATIO).output().replace("RZ, 0x17, R0", "RZ, 0x16, R0");
    let (label, _) = listing.split_once("\n$").and_then(|(_, rest)| rest.split_once('\n')).unwrap();
    let (outcome, after) = with_listing(RATIO, &listing.replace(&format!("\n${label}"), ""));
    assert!(outcome.output().starts_with("$__internal_0_"));
    assert!(after == with_listing(RATIO, &listing).1 && after.len() == RATIO.len());
}

#[test]
fn a_misspelt_label_never_turns_a_function_into_a_copy() {
    let listing = gpuisa("dis", DATA).output().replace("\nspell:", "\nspel:");
    assert_eq!(with_listing(DATA, &listing).0.output(), "no instruction changes\n");
    assert_refused(
        DATA,
        with_listing(DATA, &statements(&listing).join("\n")),
        &["where spell+0x0 would start"],
    );
}

#[test]
fn a_dump_that_starts_within_a_function_does_not_remove_its_start() {
    let listing = gpuisa("dis", SAXPY).output();
    let rest = &listing[listing.find("    s_waitcnt").unwrap()..];
    let dumped = with_listing(SAXPY, &format!("0000000000001700 <saxpy>:\n{rest}"));
    assert_refused(SAXPY, dumped, &["lacks its first lines"]);
    assert!(with_listing(SAXPY, &format!("saxpy:\n{rest}")).0.output().contains("- s_load_b64"));
}

#[test]
fn a_call_without_its_return_address_is_refused() {
    let call = "CALL.REL.NOINC `($__internal_0_$__cuda_sm3x_div_rn_noftz_f32_slowpath)";
    assert_refused(
        RATIO,
        patch(RATIO, &["--before", "ratio+0x40", call], ""),
        &["has no return address"],
    );
    let with_address = format!("MOV R2, `(1f)\n{call}\n1:");
    let (outcome, after) = patch(RATIO, &["--before", "ratio+0x40", &with_address], "");
    outcome.says(0, &[]);
    assert!(bare(&after).contains("MOV R2, 0x60 ;\n    CALL"), "{}", bare(&after));
}
