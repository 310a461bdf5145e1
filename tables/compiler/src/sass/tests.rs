//! Faults in a spec stop the build, and say where they are.

use std::path::Path;

use super::*;
use crate::source::Sources;

const DEFINITIONS: &str = "control any stall=1..11\ntable kind 72..73 U32 - x !\n";
const HEADING: &str = "instruction VIMNMX3 0x1ff sm_90\n ignored 16..90,92..104,122..127\n";

/// The real definitions, with `text` in place of the instructions.
fn shared(text: &str) -> Result<Shared> {
    let mut sources = Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../spec"))?;
    sources.0.retain(|name, _| !name.starts_with("sass/instructions"));
    sources.0.insert("sass/y.txt".into(), DEFINITIONS.into());
    sources.0.insert("sass/z.txt".into(), text.into());
    Shared::parse(sources)
}

fn forms(text: &str, architecture: &str) -> Vec<Form> {
    let shared = shared(text).unwrap();
    let isa = shared.targets.isa(architecture).unwrap();
    Architecture::read(&shared, &Spec::parse(&shared).unwrap(), isa).unwrap().forms
}

fn fault(text: &str) -> String {
    shared(text).and_then(|shared| compile(&shared, &["sm_90", "text"])).expect_err(text).0
}

#[test]
fn a_line_adds_forms_only_within_its_ranges() {
    let text = format!(
        "{} form RRR,RUR Rd any\n form RIR Rd any sm_86,sm_120..",
        HEADING.replace(" sm_90", "")
    );
    assert_eq!(["sm_86", "sm_90", "sm_121"].map(|name| forms(&text, name).len()), [3, 2, 3]);
}

#[test]
fn a_uniform_register_is_as_wide_as_its_architecture_says() {
    let text = format!("{} form RUR URb any", HEADING.replace(" sm_90", ""));
    let masks = ["sm_90", "sm_100"].map(|name| forms(&text, name)[0].slots[0].mask());
    assert_eq!(masks, [0x3f << 32, 0xff << 32]);
}

#[test]
fn a_bit_needs_exactly_one_owner() {
    let unowned = fault("instruction VIMNMX3 0x1ff sm_90\n form RRR Rd any");
    assert_eq!(unowned, "spec/sass/z.txt:2: RRR on sm_90: bit 24 has no owner");
    assert!(fault(&format!("{HEADING} form RIR Rb Imm any")).ends_with("bit 32 has two owners"));
    assert!(
        fault(&format!("{HEADING} form RRR .<kind> Ra/neg_a any"))
            .ends_with("bit 72 has two owners")
    );
}

#[test]
fn no_word_may_be_of_two_forms() {
    let pair = |first, second| format!("{HEADING} form RRR {first} any\n form RRR {second} any");
    for (first, second) in
        [(".<kind> Rd", "Ra when:72..73=2"), ("Ra except:ra=0xff", "Rd when:ra=0xff")]
    {
        assert_eq!(forms(&pair(first, second), "sm_90").len(), 2);
    }
    for (first, second) in
        [(".<kind> Rd", "Ra when:73=1"), ("Ra except:ra=0xff", "Rd when:24..30=0x7f")]
    {
        assert!(fault(&pair(first, second)).ends_with("also decode as spec/sass/z.txt:3"));
    }
}

#[test]
fn names_are_defined_once_and_numbered() {
    assert!(fault("field rd 0..7").contains("also defined at spec/sass/common.txt"));
    assert!(
        fault(&format!("{HEADING} form RRR Rq any")).ends_with("no operand `Rq` is defined here")
    );
    assert!(fault(&format!("{HEADING} form RRR .NEW Rd any")).contains("`NEW` has no number"));
    assert!(
        fault(&format!("table twice 72 H1 H1\n{HEADING} form RRR Ra/.<twice> any"))
            .ends_with("the same name")
    );
}
