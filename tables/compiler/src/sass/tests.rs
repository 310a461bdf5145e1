//! What the notation means, that faults in a spec stop the build, and that the spec stays readable.

use std::collections::BTreeSet;
use std::path::Path;

use super::*;
use crate::source::Sources;

const BLOCK: &str = "instruction VIMNMX3 0x1ff\n  \"A test.\"\n  example VIMNMX3\n  latency other\n  kind 72..73 U32 - _ !\n";

fn real() -> Sources {
    Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../spec")).unwrap()
}

/// The real common files, and one block that ends with `lines`.
fn shared(lines: &[&str]) -> Shared {
    let mut sources = real();
    sources
        .0
        .retain(|name, _| !name.starts_with("sass/instructions") && name != "sass/oddities.txt");
    let text = String::from_iter(lines.iter().map(|line| format!("  {line}\n")));
    sources.0.insert("sass/instructions/z.txt".into(), format!("{BLOCK}{text}"));
    Shared::parse(sources).unwrap()
}

fn forms(lines: &[&str], architecture: &str) -> Vec<Form> {
    let shared = shared(lines);
    let isa = shared.targets.isa(architecture).unwrap();
    Architecture::read(&shared, &Spec::parse(&shared).unwrap(), isa).unwrap().forms
}

fn fault(lines: &[&str]) -> String {
    compile(&shared(lines), &["sm_90", "text"]).expect_err(lines[0]).0
}

#[test]
fn a_line_holds_within_its_ranges_and_for_their_copies() {
    let lines =
        ["form RRR Rd", "form RIR Rd sm_86,sm_120", "form RUR Rd !sm_87", "form RRI Rd sm_88"];
    let names = ["sm_86", "sm_87", "sm_88", "sm_90", "sm_121"];
    assert_eq!(names.map(|name| forms(&lines, name).len()), [3, 2, 4, 2, 3]);
}

#[test]
fn a_name_gives_a_form_for_each_alternative_that_fits() {
    let counts = ["sm_90", "sm_100"].map(|name| forms(&["form R*R Rd <- Ra, B"], name).len());
    assert_eq!(counts, [5, 3]);
    let both = forms(&["it = RRR .X Ra", "it = RIR .W Rc", "form .it it"], "sm_90");
    let pairs = both.iter().map(|form| (form.modifiers[0].get(0), form.slots[0].mask() as u64));
    assert_eq!(Vec::from_iter(pairs), [(Some("X"), 0xff << 24), (Some("W"), 0)]);
}

#[test]
fn a_field_with_one_value_left_is_fixed() {
    let [form] = &forms(&["form RRR .kind(U32) Rd"], "sm_90")[..] else { panic!() };
    assert_eq!((form.fixed.mask >> 72 & 3, &*form.modifiers[0]), (3, &Table::constant("U32")));
}

#[test]
fn a_field_that_an_architecture_lacks_prints_nothing() {
    let lines = ["form RRR .nan Rd", "form RIR .nan(NAN) Rd"];
    let shapes = |name| Vec::from_iter(forms(&lines, name).iter().map(|it| it.modifiers.len()));
    assert_eq!((shapes("sm_75"), shapes("sm_80")), (vec![0], vec![1, 1]));
}

#[test]
fn a_uniform_register_is_as_wide_as_its_architecture_says() {
    let masks = ["sm_90", "sm_100"].map(|name| forms(&["form RUR URb"], name)[0].slots[0].mask());
    assert_eq!(masks, [0x3f << 32, 0xff << 32]);
}

#[test]
fn a_bit_has_one_owner() {
    let twice = fault(&["form RIR Rb, Imm"]);
    assert_eq!(twice, "spec/sass/instructions/z.txt:6: RIR on sm_90: bit 32 has two owners");
    assert!(fault(&["form RRR .kind -Ra"]).ends_with("bit 72 has two owners"));
}

#[test]
fn no_word_may_be_of_two_forms() {
    assert_eq!(forms(&["form RRR .kind Rd", "form RRR Ra if kind=2"], "sm_90").len(), 2);
    assert_eq!(forms(&["form RRR Ra unless Ra=RZ", "form RRR Rd if Ra=RZ"], "sm_90").len(), 2);
    for lines in [
        ["form RRR .kind Rd", "form RRR Ra if 73=1"],
        ["form RRR Ra unless Ra=RZ", "form RRR Rd if 24..30=0x7f"],
    ] {
        assert!(fault(&lines).ends_with("also decode as spec/sass/instructions/z.txt:6"));
    }
}

#[test]
fn a_slip_in_a_block_is_named() {
    for (line, message) in [
        ("kind 0..7", "also defined at spec/sass/instructions/z.txt:5"),
        ("form RRR Rq", "`Rq` is not defined here"),
        ("form RRR .kind(U23) Rd", "`kind` has no value `U23`"),
        ("form RRR .NEW Rd", "`NEW` has no number"),
        ("form RRR -Rd", "`-Rd` has no bit for `neg`"),
        ("form .kind Rd", "it names no encoding"),
        ("form RRR Rd sm_91", "`sm_91` is not a range"),
        ("latency soon", "needs a `latency` for sm_90"),
        ("traits odd", "`odd` is no trait"),
    ] {
        assert!(fault(&[line]).contains(message), "{}", fault(&[line]));
    }
    assert!(fault(&["twice 72 H1 H1", "form RRR Ra.twice"]).ends_with("the same name"));
    let shared = shared(&["form RRR .kind(U32) Rd if kind=-"]);
    let idle = Architecture::all(&shared, &Spec::parse(&shared).unwrap()).err().unwrap();
    assert!(idle.0.ends_with("no architecture has a word of this form"));
}

#[test]
fn each_line_of_the_spec_gives_a_form() {
    let shared = Shared::parse(real()).unwrap();
    assert_eq!(Architecture::all(&shared, &Spec::parse(&shared).unwrap()).err(), None);
}

#[test]
fn the_spec_stays_narrow_and_small() {
    const MOST_COLUMNS: usize = 120;
    const MOST_BYTES: usize = 255_000;
    let files = Vec::from_iter(real().0.into_iter().filter(|(name, _)| name.starts_with("sass/")));
    for (name, text) in &files {
        assert_eq!(text.lines().find(|line| line.chars().count() > MOST_COLUMNS), None, "{name}");
    }
    let bytes: usize = files.iter().map(|(_, text)| text.len()).sum();
    assert!(bytes <= MOST_BYTES, "the spec has {bytes} bytes, with its sentences and examples");
}

#[test]
fn few_names_hold_a_number() {
    const MOST: usize = 60;
    let spec = Spec::parse(&Shared::parse(real()).unwrap()).unwrap();
    let blocks = spec.instructions().flat_map(|it| &it.sections).flat_map(|it| &it.lines);
    let lines =
        spec.common.iter().chain(spec.families.iter().flat_map(|it| &it.lines)).chain(blocks);
    let names =
        lines.map(|it| &it.words[usize::from(matches!(&*it.words[0], "width" | "control"))]);
    let numbered = BTreeSet::from_iter(names.filter(|name| name.contains(char::is_numeric)));
    assert!(numbered.len() <= MOST, "{numbered:?}");
}

#[test]
fn spellings_of_reserved_values_stand_among_the_oddities() {
    let lines = real().lines("sass/").into_iter().filter(|it| !it.place.contains("oddities.txt"));
    let is_mark =
        |word: &str| matches!(word.split(['*', '=']).find(|it| it.len() == 1), Some("?" | "!"));
    for line in lines {
        assert!(!line.words.iter().any(|it| is_reserved(it) || is_mark(it)), "{}", line.place);
    }
}
