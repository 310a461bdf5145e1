//! The runner's verdicts, with a mock in the driver's place.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use gpuisa_hardware::{COUNTERS, COUNTS, EXPECTED, INPUT, THREADS};

static MOCK: LazyLock<String> = LazyLock::new(|| {
    let library = format!("{}/libmock_driver.so", env!("CARGO_TARGET_TMPDIR"));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runner/mock_driver.rs");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-Dwarnings", "-o", &library]);
    assert!(rustc.arg(source).status().unwrap().success());
    library
});

/// The cubin's name, what it adds, and any count of threads that is expected of it.
type Case = (&'static str, u64, Option<u32>);

/// Runs one case, which expects its input plus 2, with this cubin. Gives whether it passes, and all it says.
fn run((cubin, addend, count): Case, failure: &str, arguments: &[&str]) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    let case = folder.path().join("sum");
    let words = |first| Vec::from_iter((first..first + THREADS).flat_map(u32::to_le_bytes));
    fs::create_dir(&case).unwrap();
    let code = [addend, count.map_or(0, |_| COUNTERS)].map(u64::to_le_bytes).concat();
    count.inspect(|count| fs::write(case.join(COUNTS), count.to_le_bytes()).unwrap());
    for (name, bytes) in [(cubin, code), (INPUT, words(0)), (EXPECTED, words(2))] {
        fs::write(case.join(name), bytes).unwrap();
    }
    let mut runner = Command::new(env!("CARGO_BIN_EXE_run-cases"));
    let output =
        runner.arg(folder.path()).args(arguments).env("MOCK_FAILURE", failure).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

const RIGHT: Case = ("sm_121.cubin", 2, None);

#[test]
fn a_kernel_with_the_hosts_results_passes() {
    let said = "Mock, sm_121\nsum: the host's results\n";
    for case in [RIGHT, (RIGHT.0, 2, Some(THREADS))] {
        assert_eq!(run(case, "", &["--driver", &MOCK]), (true, said.into()));
    }
}

#[test]
fn anything_else_on_a_gpu_fails_with_its_cause() {
    for (cubin, failure, cause) in [
        (("sm_121.cubin", 3, None), "", "32 words are wrong: word 0 is 0x3, and not 0x2"),
        (("sm_121.cubin", 2, Some(5)), "", "word 32 is 0x20, and not 0x5"),
        (("sm_90.cubin", 2, None), "", "cannot read sm_121.cubin"),
        (RIGHT, "cuLaunchKernel=0", "32 words are wrong"),
        (RIGHT, "cuInit=803", "cuInit gives CUDA_ERROR_MOCK"),
        (RIGHT, "cuModuleLoadData=200", "cuModuleLoadData gives CUDA_ERROR_MOCK"),
        (RIGHT, "cuCtxSynchronize=715", "cuCtxSynchronize gives CUDA_ERROR_MOCK"),
    ] {
        let (passes, said) = run(cubin, failure, &["--driver", &MOCK, "--allow-no-gpu"]);
        assert!(!passes && said.contains(cause), "{said}");
    }
}

#[test]
fn without_a_gpu_it_says_so_and_passes_only_if_allowed() {
    for (driver, failure) in [("./no-such-driver.so", ""), (&MOCK, "cuInit=100")] {
        let (passes, said) = run(RIGHT, failure, &["--driver", driver, "--allow-no-gpu"]);
        assert!(passes && said.contains("no kernel has run"), "{said}");
        assert!(!run(RIGHT, failure, &["--driver", driver]).0);
    }
}
