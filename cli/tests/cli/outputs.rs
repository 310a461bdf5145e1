//! What `-o` does to the files that are there.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::process::Command;

use tempfile::TempDir;

use crate::run::{Outcome, command, finish};

const SOURCE: &str = "s_nop 1\n";
const CODE: [u8; 4] = [1, 0, 0x80, 0xbf];

struct Folder(TempDir);

impl Folder {
    /// With `k.s` and its code, `k.bin`.
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::write(folder.path("k.s"), SOURCE).unwrap();
        fs::write(folder.path("k.bin"), CODE).unwrap();
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    fn run(&self, arguments: &str, input: &str) -> Outcome {
        let mut command = command(arguments);
        command.current_dir(&self.0);
        finish(command, input)
    }

    /// Runs a shell's line, in which `$0` is the command.
    fn shell(&self, line: &str) -> Outcome {
        let mut shell = Command::new("sh");
        shell.args(["-c", line, env!("CARGO_BIN_EXE_gpuisa")]).current_dir(&self.0);
        finish(shell, "")
    }
}

#[test]
fn no_command_writes_over_its_text_by_any_path_or_link() {
    let folder = Folder::new();
    symlink("k.s", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("k.s"), folder.path("hard")).unwrap();
    for start in ["asm --target gfx803", "mc -mcpu=gfx803", "patch k.bin --target gfx803 --listing"]
    {
        for rest in [
            "k.s -o k.s",
            "k.s -o ./k.s",
            "k.s -o soft",
            "soft -o k.s",
            "k.s -o hard",
            "- -o k.s <k.s",
        ] {
            folder.shell(&format!("$0 {start} {rest}")).says(2, &["also the input"]);
            assert_eq!(folder.read("k.s"), SOURCE.as_bytes());
        }
    }
}

#[test]
fn text_without_code_replaces_no_file() {
    let folder = Folder::new();
    for start in ["asm --target gfx803", "mc -triple=amdgcn-amd-amdhsa -mcpu=gfx803"] {
        for text in ["", "// nothing\n"] {
            folder.run(&format!("{start} -o k.bin"), text).says(1, &["no code"]);
            assert_eq!(folder.read("k.bin"), CODE);
        }
    }
}

#[test]
fn an_output_keeps_its_mode_its_owner_and_its_links() {
    let (folder, mode) = (Folder::new(), 0o100640);
    fs::set_permissions(folder.path("k.bin"), fs::Permissions::from_mode(mode)).unwrap();
    // Only root can give a file away.
    let _ = chown(folder.path("k.bin"), Some(1234), Some(5678));
    let owner = |it: fs::Metadata| (it.uid(), it.gid(), it.mode());
    let before = owner(folder.path("k.bin").metadata().unwrap());
    for (link, file) in [("link", "k.bin"), ("dangling", "new.bin")] {
        symlink(file, folder.path(link)).unwrap();
        folder.run(&format!("asm --target gfx803 -o {link}"), "s_nop 2").output();
        assert!(folder.path(link).is_symlink());
        assert_eq!(folder.read(file), [2, 0, 0x80, 0xbf]);
    }
    assert_eq!(owner(folder.path("k.bin").metadata().unwrap()), before);
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_that_is_killed_while_it_writes_leaves_the_old_file_and_no_other() {
    let folder = Folder::new();
    let killed =
        folder.shell("ulimit -c 0; ulimit -f 1; echo .zero 9999 | $0 asm --target gfx803 -o k.bin");
    assert!(killed.status.is_some_and(|status| status > 128), "{killed:?}");
    assert_eq!((folder.read("k.bin"), folder.count()), (CODE.into(), 2));
}

#[test]
fn standard_output_by_any_name_gets_the_code_without_the_report() {
    let folder = Folder::new();
    let patch = "$0 patch k.bin --target gfx803 --at 0 's_nop 2' -o /dev/stdout";
    folder.shell(&format!("{patch} | cat >out")).says(0, &["+ s_nop 2"]);
    folder.shell(&format!("{patch} >>out")).says(0, &["+ s_nop 2"]);
    assert_eq!(folder.read("out"), [2, 0, 0x80, 0xbf].repeat(2));
}

#[test]
fn a_log_on_standard_error_is_not_replaced_and_a_folders_name_makes_no_file() {
    let folder = Folder::new();
    folder.shell("$0 asm --target gfx803 k.s -o /dev/stderr 2>>k.bin").says(0, &[]);
    assert_eq!(folder.read("k.bin"), CODE.repeat(2));
    folder.run("asm --target gfx803 k.s -o new/", "").says(1, &["name of a folder"]);
    assert_eq!(folder.count(), 2);
}

#[test]
fn doc_replaces_its_own_pages_and_nothing_else() {
    for name in ["index.html", "style.css", "search.js", "EXIT.html"] {
        let folder = Folder::new();
        fs::write(folder.path(name), "mine").unwrap();
        folder.run("doc --target sm_75 -o .", "").says(1, &[name, "would be lost"]);
        assert_eq!((folder.read(name), folder.count()), (b"mine".into(), 3));
    }
    let folder = Folder::new();
    folder.run("doc --target sm_75 -o .", "").output();
    folder.run("doc --target sm_80 -o .", "").output();
    assert!(String::from_utf8(folder.read("index.html")).unwrap().contains("sm_80"));
}
