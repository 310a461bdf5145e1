//! Faults in a spec stop the build, and say where they are.

use std::path::Path;

use super::*;
use crate::source::Sources;

/// Compiles the real spec with one more file.
fn compile_with(text: &str) -> Result<String> {
    let mut sources = Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../spec"))?;
    sources.0.insert("sass/z.txt".into(), text.into());
    compile(&Shared::parse(sources)?, &["sm_86", "sm_90", "text"])
}

fn fault(text: &str) -> String {
    compile_with(text).expect_err(text).0
}

const HEADING: &str = "instruction VIMNMX3 0x1ff sm_90\n ignored 16..90,92..104,122..127\n";

#[test]
fn a_row_adds_forms_only_within_its_range() {
    let code = compile_with(&format!("{HEADING} form RRR,RUR Rd B\n form RIR Rd B sm_86")).unwrap();
    assert_eq!(code.matches("code: 511").count(), 2);
}

#[test]
fn a_bit_needs_exactly_one_owner() {
    let unowned = fault("instruction VIMNMX3 0x1ff sm_90\n form RRR Rd");
    assert_eq!(unowned, "spec/sass/z.txt:2: RRR on sm_90: bit 24 has no owner");
    assert!(fault(&format!("{HEADING} form RIR Rb B")).ends_with("bit 32 has two owners"));
}

#[test]
fn forms_must_differ_in_a_fixed_bit() {
    let forms = |second| format!("{HEADING} form RRR .integer_type=U32 Rd\n form RRR {second} Ra");
    assert!(compile_with(&forms(".integer_type=S16x2")).is_ok());
    assert!(fault(&forms(".integer_type")).ends_with("also decode as RRR of spec/sass/z.txt:3"));
}

#[test]
fn names_are_defined_once_and_numbered() {
    assert!(fault("field rd 0..7").contains("also defined at spec/sass/common.txt"));
    assert!(fault(&format!("{HEADING} form RRR Rq")).ends_with("no operand `Rq` is defined here"));
    assert!(
        fault(&format!("{} form RRR Rd", HEADING.replace("VIMNMX3", "NEW")))
            .contains("`NEW` has no number")
    );
}
