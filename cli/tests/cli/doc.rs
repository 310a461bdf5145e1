//! `doc`. The search needs a browser, so the conformance command tests it.

use std::fs;

use tempfile::TempDir;

use crate::run::{gpuisa, gpuisa_with};

fn reference(target: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        gpuisa_with(&format!("doc --target {target} -o"), folder.path(), "")
            .output()
            .contains("index.html")
    );
    folder
}

fn page(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// What each form's section reads as, with one space between words.
fn forms(html: &str) -> Vec<String> {
    let text = |html: &str| {
        Vec::from_iter(
            html.split('<')
                .flat_map(|it| it.split_once('>'))
                .flat_map(|it| it.1.split_whitespace()),
        )
        .join(" ")
    };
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
    let forms = forms(&page(&reference("sm_90"), "VIMNMX3.html"));
    assert_eq!(forms.len(), 5);
    for form in &forms {
        let modifiers = [
            "72-73 modifier 0: .U32 1: default 2: .U16x2 3: .S16x2",
            "76 .RELU 0: default 1: .RELU",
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
fn f2fp_has_all_of_its_forms_with_their_modifier_values() {
    let forms = forms(&page(&reference("sm_86"), "F2FP.html"));
    assert_eq!(forms.len(), 23);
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
    let folder = reference("gfx803");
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
    assert_eq!(texts.lines().count(), gpuisa::Target::GFX803.forms().count());
    assert!(!texts.contains('"'), "quotes are escaped");
    assert!(
        gpuisa("asm --each-line --target gfx803", texts.replace("&quot;", "\"")).output() == bytes
    );
    let add = &forms(&page(&folder, "v_add_f32.html"))[1];
    assert_tells(
        add,
        &[
            "dst VGPR written 32 bits",
            "59-60 omod 0: default 1: mul:2 2: mul:4 3: div:2",
            "also reads exec",
        ],
    );
    assert_tells(&page(&folder, "ds_swizzle_b32.html"), &["&quot;"]);
}
