//! The oracles' recorded answers, in `tests/vectors`.

use std::path::Path;

use gpuisa::text::Style;
use gpuisa::{Target, Vendor};
use gpuisa_tests::dialect::Dialect;
use gpuisa_tests::{chips, table};

/// Checks that each row's bytes print as its text, and calls `check` with the row.
fn for_each_row(target: Target, check: impl Fn(Dialect, &[u8], &str)) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("vectors/{target}.tsv"));
    let (dialect, rows) = (Dialect::new(target), table::read(&path).unwrap());
    assert!(!rows.is_empty());
    for [digits, text] in rows {
        let bytes = hex::decode(&digits).unwrap();
        let printed = dialect.disassemble(&bytes, Style::Vendor).map_err(|why| why.to_string());
        assert_eq!(printed.as_ref(), Ok(&text), "{target} {digits}");
        check(dialect, &bytes, &text);
    }
}

#[test]
fn amd_bytes_and_text_convert_both_ways_as_in_llvm_mc() {
    for target in chips::recorded().filter(|chip| chip.vendor() == Vendor::Amd) {
        for_each_row(target, |dialect, bytes, text| {
            let assembled = dialect.assemble(text).map_err(|why| why.to_string());
            assert_eq!(assembled.as_deref(), Ok(bytes), "{target} {text}");
        });
    }
}

/// Vendor text has no control bits, so it cannot give back the same bytes.
#[test]
fn sass_prints_as_in_nvdisasm_and_that_text_assembles_to_its_like() {
    for target in chips::recorded().filter(|chip| chip.vendor() == Vendor::Nvidia) {
        for_each_row(target, |dialect, bytes, text| {
            // An `LDGSTS` that hides no descriptor prints as one that does, and has a note for it.
            let exact = dialect.disassemble(bytes, Style::Exact).unwrap();
            if exact.contains("hidden[") || exact.contains("LDGSTS") && exact.contains("{twin") {
                return;
            }
            let bytes = dialect.assemble(text).unwrap_or_else(|why| panic!("{text}: {why}"));
            let printed = dialect.disassemble(&bytes, Style::Vendor).unwrap();
            // The default control bits rule out operand reuse.
            assert_eq!(printed.replace(".reuse", ""), text.replace(".reuse", ""));
        });
    }
}
