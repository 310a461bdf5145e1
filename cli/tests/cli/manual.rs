//! Runs the manual's `console` examples. A line of `...` stands for any lines.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

#[test]
fn each_example_prints_what_the_manual_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_gpuisa")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let mut count = 0;
    for page in fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .chain([root.join("README.md")])
    {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(root.join("examples"), folder.path().join("examples")).unwrap();
        let text = if page.extension().is_some_and(|it| it == "md") {
            fs::read_to_string(&page).unwrap()
        } else {
            continue;
        };
        let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
            let mut shell = Command::new("sh");
            shell
                .args(["-c", &format!("exec 2>&1; {command}")])
                .current_dir(&folder)
                .env("PATH", &path)
                .env("NO_COLOR", "1");
            let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
            assert!(
                matches(&lines(expected), &lines(&printed)),
                "{}: `{command}` prints:\n{printed}",
                page.display()
            );
            count += 1;
        }
    }
    assert!(count >= 10, "only {count} examples were found");
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn matches(expected: &[&str], printed: &[&str]) -> bool {
    match expected {
        [] => printed.is_empty(),
        [any, rest @ ..] if any.trim() == "..." => {
            (0..=printed.len()).any(|at| matches(rest, &printed[at..]))
        }
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}
