//! `doc`. The search needs a browser, so the conformance command tests it.

use std::fs;

use gpuisa::Target;
use gpuisa::text::Parser;
use tempfile::TempDir;

use crate::run::{gpuisa, gpuisa_with};

fn reference(flags: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        gpuisa_with(&format!("doc {flags} -o"), folder.path(), "").output().contains("index.html")
    );
    folder
}

fn page(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// What `html` reads as, with one space between words.
fn text(html: &str) -> String {
    let runs = html.split('<').flat_map(|it| it.split_once('>'));
    Vec::from_iter(runs.flat_map(|it| it.1.split_whitespace())).join(" ")
}

fn forms(html: &str) -> Vec<String> {
    html.split("<section").skip(1).map(text).collect()
}

fn between<'a>(html: &'a str, start: &'a str, end: char) -> impl Iterator<Item = &'a str> {
    html.split(start).skip(1).map(move |rest| rest.split(end).next().unwrap())
}

#[track_caller]
fn assert_tells(form: &str, facts: &[&str]) {
    facts.iter().for_each(|fact| assert!(form.contains(fact), "no {fact:?} in:\n{form}"));
}

#[test]
fn vimnmx3_has_its_fields_operands_and_modifier_values() {
    let forms = forms(&page(&reference("--target sm_90 --only VIMNMX3"), "VIMNMX3.html"));
    assert_eq!(forms.len(), 5);
    for form in &forms {
        let modifiers = [
            "72-73 type 0: .U32 1: default 2: .U16x2 3: .S16x2",
            "76 relu 0: default 1: .RELU clamps the result at 0",
        ];
        assert_tells(form, &modifiers);
        assert_tells(
            form,
            &["8 0 000001111", "110-112 write barrier", "113-115 read barrier", "86 77 ignored"],
        );
        assert_tells(
            form,
            &[
                "dst register written 32 bits",
                "src0 register read 32 bits",
                "src3 predicate read 1 bit",
            ],
        );
        assert_tells(
            form,
            &["12-14 guard", "16-23 dst", "24-31 src0", "64-71 src2", "87-89 src3", "90 src3.not"],
        );
    }
    let constant = forms.iter().find(|form| form.contains(" c[0x0]")).unwrap();
    assert_tells(
        constant,
        &["40-53 src1.offset", "0x0 … 0x7ffc", "-0x8000 … -0x4", "54-58 src1.bank"],
    );
    assert_tells(&forms.concat(), &["cx[UR4][0x10] with UR[4:5]"]);
}

#[test]
fn a_sass_page_opens_with_the_meaning_and_the_example_and_tells_who_has_each_form() {
    let folder = reference("--target sm_90 --only VIMNMX3");
    let html = page(&folder, "VIMNMX3.html");
    let opening = "VIMNMX3 The minimum of three integers, or their maximum if Pp is false. \
                   VIMNMX3.U32 R0, R1, R2, R3, PT Pp is the first predicate that it reads. Reads R1";
    assert_tells(&text(&html), &[opening, "Writes R0", "On sm_90, sm_100, sm_103"]);
    for form in forms(&html) {
        let has_constant = form.contains(".bank");
        assert_tells(
            &form,
            &[if has_constant { "On sm_90. " } else { "On sm_90, sm_100, sm_103. " }],
        );
    }
    assert_tells(&page(&folder, "index.html"), &["the minimum of three integers"]);
}

#[test]
fn an_amd_page_tells_the_name_and_number_on_other_generations() {
    let html = page(&reference("--target gfx1100 --only global_load_b32"), "global_load_b32.html");
    let rows = [
        "gfx1010 to gfx1030 global_load_dword GLOBAL 12 (0xc)",
        "global_load_b32 GLOBAL 20 (0x14)",
    ];
    assert_tells(&text(&html), &rows);
    assert_tells(&forms(&html).concat(), &["56-63 vdst", "48-54 saddr"]);
}

#[test]
fn without_a_target_one_site_has_all_and_says_each_form_once() {
    let folder = reference("--only vimnmx3,s_endpgm");
    let html = page(&folder, "VIMNMX3.html");
    let marks = Vec::from_iter(
        html.split("<section").skip(1).flat_map(|it| between(it, "data-targets=\"", '"')),
    );
    assert_eq!((marks[0], marks[2]), ("sm_90 sm_100 sm_103", "sm_90"));
    assert_tells(
        &page(&folder, "index.html"),
        &["<option>gfx600<", "<option>sm_121<", "s_endpgm.html"],
    );
    gpuisa_with("doc --only NOSUCH -o", folder.path(), "").says(1, &["no mnemonic `NOSUCH`"]);
}

#[test]
fn the_example_of_each_block_assembles_and_prints_as_written() {
    let mut faults = Vec::new();
    for block in gpuisa_tables::reference::SASS {
        for edition in block.editions {
            for name in edition.architectures {
                let parser = Parser::new(Target::from_name(name).unwrap()).in_stream();
                let printed = parser.parse(edition.example).map(|it| it.instruction.to_string());
                let printed = printed.unwrap_or_else(|error| error.to_string());
                let is_own = printed.split([' ', '.']).next() == Some(block.mnemonic);
                if !is_own || printed.trim_end_matches([' ', ';']) != edition.example {
                    faults.push(format!("{name}: `{}` gives `{printed}`", edition.example));
                }
            }
        }
    }
    assert!(
        faults.is_empty() && gpuisa_tables::reference::SASS.len() > 250,
        "{}",
        faults.join("\n")
    );
}

#[test]
fn f2fp_has_all_of_its_forms_with_their_modifier_values() {
    let forms = forms(&page(&reference("--target sm_86 --only F2FP"), "F2FP.html"));
    assert_eq!(forms.len(), 27);
    forms.iter().for_each(|form| assert_tells(form, &["dst register written 32 bits"]));
    let all = forms.concat();
    assert_tells(
        &all,
        &[
            "1: .H1",
            "1: .RELU",
            "1: .SATFINITE",
            ".BF16",
            ".MERGE_C",
            "0: .7b 1: default 2: .9b 3: .10b",
            ".LTN25",
        ],
    );
}

#[test]
fn the_reference_is_whole_offline_and_escaped_and_its_examples_assemble() {
    let folder = reference("--target gfx803");
    let index = page(&folder, "index.html");
    let (mut texts, mut bytes) = (String::new(), String::new());
    for name in between(&index, "href=\"", '"').chain(between(&index, "src=\"", '"')) {
        let html = page(&folder, name);
        assert!(!html.contains("://"), "{name}");
        texts.extend(between(&html, "<code class=\"text\">", '<').map(|text| format!("{text}\n")));
        bytes.extend(
            between(&html, "<code class=\"bytes\">", '<').map(|hex| hex.replace(' ', "") + "\n"),
        );
    }
    assert_eq!(texts.lines().count(), Target::GFX803.forms().count());
    assert!(!texts.contains('"'), "quotes are escaped");
    assert!(
        gpuisa("asm --each-line --target gfx803", texts.replace("&quot;", "\"")).output() == bytes
    );
    let add = &forms(&page(&folder, "v_add_f32.html"))[1];
    assert_tells(
        add,
        &[
            "vdst VGPR written 32 bits",
            "59-60 omod 0: default 1: mul:2 2: mul:4 3: div:2",
            "It reads v1, v2, exec, and writes v0.",
        ],
    );
    assert_tells(&page(&folder, "ds_swizzle_b32.html"), &["&quot;"]);
}
