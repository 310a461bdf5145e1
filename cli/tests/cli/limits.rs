//! Input past the limits, and input that is built to take long.

use std::time::{Duration, Instant};

use crate::run::{Outcome, gpuisa, gpuisa_with};

/// Far longer than any of these takes in linear time, and far shorter than in quadratic time.
const PATIENCE: Duration = Duration::from_secs(30);

fn quickly(arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
    let start = Instant::now();
    let outcome = gpuisa(&format!("{arguments} --target gfx803"), input);
    assert!(start.elapsed() < PATIENCE && outcome.stderr.len() < 1 << 20);
    outcome
}

#[test]
fn a_line_may_take_a_mebibyte() {
    let line = |length: usize| format!("s_nop 1{}", " ".repeat(length - 7));
    assert_eq!(quickly("asm", line(1 << 20)).output(), "010080bf\n");
    quickly("asm", line((1 << 20) + 1)).says(1, &["limit of 1 MiB", ":1:1"]);
    quickly("dis --hex", format!("{} 0g", "000080bf".repeat(1 << 18)))
        .says(1, &["hex digits", ":1:2097154"]);
}

#[test]
fn expressions_and_chains_of_symbols_have_a_greatest_depth() {
    let nested = |depth| format!("s_nop {}1{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(quickly("asm", nested(24)).output(), "010080bf\n");
    quickly("asm", nested(25)).says(1, &["nests too deeply"]);
    quickly("asm", nested(400_000)).says(1, &["nests too deeply"]);
    let chain = |links| {
        let sets: String = (0..links).map(|it| format!("a{it} = a{0} * a{0}\n", it + 1)).collect();
        format!("{sets}a{links} = 1\n.byte a0")
    };
    assert_eq!(quickly("asm", chain(64)).output(), "01\n");
    quickly("asm", chain(100_000)).says(1, &["more than 64"]);
}

#[test]
fn output_past_a_gibibyte_is_refused_before_it_is_made() {
    for text in
        [".zero 1 << 40", ".fill 1 << 29, 8, 0", ".byte 1\n.p2align 62", ".byte 1\n.zero 1 << 30"]
    {
        quickly("asm", text).says(1, &["limit of 1 GiB"]);
    }
}

#[test]
fn a_file_past_four_gibibytes_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((4 << 30) + 1).unwrap();
    gpuisa_with("dis --target gfx803", file.path(), "").says(1, &["limit of 4 GiB"]);
}

#[test]
fn reading_stops_after_ten_thousand_errors() {
    let outcome =
        quickly("asm", "oops\n".repeat(1 << 20)).says(1, &["more errors than these 10000"]);
    assert_eq!(outcome.stderr.matches("error: ").count(), 10_001);
}

#[test]
fn many_labels_comments_and_sections_take_linear_time() {
    const COUNT: usize = 100_000;
    let sections: String =
        (0..COUNT).map(|it| format!(".section .text.{it}\n1: s_branch 1f\n1:\n")).collect();
    for text in [sections, format!("{}{}", "/**/".repeat(COUNT), "s_nop 0\n".repeat(COUNT))] {
        assert_eq!(quickly("asm", text).code().len(), 4 * COUNT);
    }
    assert_eq!(
        quickly("dis", [0, 0, 0x82, 0xbf].repeat(COUNT)).output().matches(":\n").count(),
        COUNT - 1
    );
}
