//! `dis --live` and `graph`.

use crate::run::{PICK, RATIO, SAXPY, code_of, gpuisa};

#[test]
fn a_listing_with_live_counts_marks_the_peak_and_assembles_as_before() {
    for (file, counts) in [(SAXPY, "live: 1 v, "), (RATIO, "live: 0 R, ")] {
        for options in ["--exact", "--exact --bare"] {
            let listing = gpuisa(&format!("dis --live {options}"), file).output();
            assert!(listing.contains(counts) && listing.contains(", peak"), "{listing}");
            assert_eq!(gpuisa("asm", listing).code(), code_of(file));
        }
    }
}

#[test]
fn graph_draws_the_only_function_or_the_one_that_is_named() {
    let drawing = gpuisa("graph --function saxpy", SAXPY).output();
    assert!(
        drawing.starts_with("digraph flow {\n  label=\"saxpy\";")
            && drawing.contains("b0 -> b1 [style=dashed];")
    );
    assert!(gpuisa("graph", RATIO).output().contains("[style=dotted]"));
    gpuisa("graph", PICK).says(1, &["choose one with --function"]);
    gpuisa("graph --function missing", PICK).says(1, &["missing"]);
}

#[test]
fn a_name_stays_text_in_a_drawing() {
    let mut file = SAXPY.to_vec();
    while let Some(at) = memchr::memmem::find(&file, b"saxpy") {
        file[at..][..5].copy_from_slice(b"\"];\\\n");
    }
    assert!(gpuisa("graph --function *", file).output().contains(r#"label="\\\"];\\\\\\n";"#));
}
