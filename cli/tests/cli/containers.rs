//! `info` and `extract`, and the other commands on files that hold several code objects.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::run::{RATIO, SAXPY, gpuisa, gpuisa_with, statements};

/// [`SAXPY`], and `fill` for gfx900.
const BUNDLE: &[u8] = include_bytes!("../../../program/tests/files/containers/zstd.hipfb");
const FILL: &[u8] = include_bytes!("../../../program/tests/files/amd/version-3.hsaco");
/// PTX, and [`RATIO`] twice.
const FAT_BINARY: &[u8] = include_bytes!("../../../program/tests/files/containers/group.fatbin");

fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let mut all = Vec::from_iter(
        files.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())),
    );
    all.sort();
    all
}

fn with_replaced(file: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    while let Some(at) = file.windows(old.len()).position(|it| it == old) {
        file[at..][..new.len()].copy_from_slice(new);
    }
    file
}

#[test]
fn info_has_a_row_for_each_kernel_of_the_chosen_target() {
    let shown = gpuisa("info --target gfx900", BUNDLE).says(0, &["passed over gfx1100"]).stdout;
    let expected = "\
code object 1 (hipv4-amdgcn-amd-amdhsa--gfx900): gfx900, 2656 bytes
  Code  Wave  VGPRs  SGPRs  Shared  Scratch  Arguments  Kernel
    88    64      3     10     256      164         12  fill(float*, int)
";
    assert_eq!(shown, expected);
    gpuisa("info --target gfx942", BUNDLE).says(1, &["no code for gfx942, only gfx1100, gfx900"]);
}

#[test]
fn info_in_json_has_each_code_object_and_mangled_names() {
    let parsed = |file| {
        serde_json::from_str::<Value>(&gpuisa("info --json", file).says(0, &[]).stdout).unwrap()
    };
    let (amd, nvidia) = (parsed(BUNDLE), parsed(FAT_BINARY));
    assert_eq!(
        [&amd[0]["target"], &amd[1]["target"], &amd[2]],
        [&json!("gfx1100"), &json!("gfx900"), &Value::Null]
    );
    let fill = &amd[1]["kernels"][0];
    assert_eq!([&fill["name"], &fill["scratch"]], [&json!("_Z4fillPfi"), &json!(164)]);
    assert_eq!(fill["arguments"][1], json!({"name": "at", "type": null, "offset": 8, "size": 4}));
    assert_eq!([&nvidia[1]["target"], &nvidia[1]["kernels"][0]["name"]], ["sm_86", "ratio"]);
}

#[test]
fn a_name_in_info_stays_text() {
    let file = with_replaced(SAXPY, b"saxpy", "\x1b\n\u{9b}y".as_bytes());
    assert!(gpuisa("info", &file).output().contains(r"  \u{1b}\n\u{9b}y(float*"));
    assert!(gpuisa("info --json", &file).output().contains(r#""name":"\u001b\n\u009by""#));
}

#[test]
fn extract_writes_each_code_object_under_a_name_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("new/inner");
    gpuisa_with("extract -o", &inner, [FAT_BINARY, BUNDLE].concat()).says(0, &["passed over PTX"]);
    let expected = [
        ("stdin.1.sm_86.cubin", RATIO),
        ("stdin.2.sm_86.cubin", RATIO),
        ("stdin.3.gfx1100.hsaco", SAXPY),
        ("stdin.4.gfx900.hsaco", FILL),
    ];
    assert!(files_in(&inner) == expected.map(|(name, bytes)| (name.to_owned(), bytes.to_vec())));
}

#[cfg(unix)]
#[test]
fn extract_stays_in_its_folder_whatever_the_names_and_links() {
    let folder = tempfile::tempdir().unwrap();
    let (inner, outside) = (folder.path().join("inner"), folder.path().join("outside"));
    fs::create_dir(&inner).unwrap();
    fs::write(&outside, "mine").unwrap();
    std::os::unix::fs::symlink(&outside, inner.join("stdin.0.gfx1100.hsaco")).unwrap();
    // The second is for an unknown chip, whose name leads upwards too.
    let mut unknown = with_replaced(SAXPY, b"--gfx1100", b"--/../../");
    unknown[48] = 0xfe;
    let header = format!("#1/10{:43}{:<10}`\n../outside", "", SAXPY.len() + 10);
    let archive = [b"!<arch>\n", header.as_bytes(), SAXPY, header.as_bytes(), &unknown].concat();

    gpuisa_with("extract -o", &inner, archive).output();
    let names = Vec::from_iter(files_in(&inner).into_iter().map(|(name, _)| name));
    assert_eq!(names, ["stdin.0.gfx1100.hsaco", "stdin.1._______.hsaco"]);
    assert_eq!(fs::read_to_string(&outside).unwrap(), "mine");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn extract_writes_nothing_of_a_damaged_file() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), [BUNDLE, FAT_BINARY].concat());
    let end = file.len();
    file[end - 1000..end - 8].fill(0xff);
    gpuisa_with("extract -o", folder.path(), file).says(1, &["does not unpack"]);
    assert!(files_in(folder.path()).is_empty());
}

#[test]
fn dis_and_verify_go_through_the_code_objects_that_are_chosen() {
    let all = gpuisa("dis", BUNDLE).output();
    assert!(all.contains("\nsaxpy:") && all.contains("\n_Z4fillPfi:"), "{all}");
    let one = gpuisa("dis -f fill", BUNDLE).output();
    assert_eq!(statements(&one), statements(&gpuisa("dis -f fill", FILL).output()));
    gpuisa("dis --target gfx1100 -f fill", BUNDLE).says(1, &["no function `fill`"]);
    gpuisa("verify", FAT_BINARY).says(0, &["passed over PTX"]);
}

#[test]
fn patch_changes_the_one_code_object_that_the_edit_is_for() {
    let folder = tempfile::tempdir().unwrap();
    let (out, listing) = (folder.path().join("out"), folder.path().join("listing"));
    let patch = |edit: &str, file: &[u8]| gpuisa_with(&format!("patch - {edit} -o"), &out, file);
    let listed = |target: &str| {
        let shown = gpuisa(&format!("dis --target {target}"), fs::read(&out).unwrap());
        shown.says(0, &[]).stdout.matches("s_icache_inv").count()
    };
    patch("--before _Z4fillPfi s_icache_inv", BUNDLE).output();
    assert_eq!([listed("gfx1100"), listed("gfx900")], [0, 1]);

    let text = gpuisa("dis --exact", SAXPY).output().replacen("saxpy:", "saxpy:\ns_icache_inv", 1);
    fs::write(&listing, text).unwrap();
    patch(&format!("--listing {}", listing.display()), BUNDLE).output();
    assert_eq!([listed("gfx1100"), listed("gfx900")], [1, 0]);

    let twice = [BUNDLE, BUNDLE].concat();
    patch("--before saxpy s_icache_inv", &twice).says(1, &["--member", "0 (gfx1100), 2 (gfx1100)"]);
    patch("--before saxpy s_icache_inv --member 2", &twice).output();
    assert!(fs::read(&out).unwrap().starts_with(BUNDLE) && listed("gfx1100") == 1);
    patch("--before saxpy s_icache_inv --member 4", &twice).says(1, &["no code object 4"]);
}
