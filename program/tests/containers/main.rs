//! Containers are read in any nesting, and written back.

mod build;

use gpuisa::Target;
use gpuisa_program::model::Module;
use gpuisa_program::object::{Choice, Options, is_container, replace, visit};
use gpuisa_program::{Error, ErrorKind};
use object::BinaryFormat::{Coff, Elf};

use build::*;

fn bytes_of(file: &[u8]) -> Vec<Vec<u8>> {
    code(file).unwrap().into_iter().map(|(_, bytes)| bytes).collect()
}

fn listed(file: &[u8]) -> Result<Vec<String>, Error> {
    let mut all = Vec::new();
    visit(file, |member| {
        all.push(format!("{}: {}", member.name, member.content));
        Ok::<_, Error>(())
    })?;
    Ok(all)
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("it must fail");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
fn each_kind_gives_its_code_objects_and_comes_back_byte_for_byte() {
    for (file, expected) in free_standing() {
        assert_eq!(bytes_of(&file), expected);
        for (index, bytes) in code(&file).unwrap() {
            assert_eq!(replace(&file, index, &bytes).unwrap(), file);
        }
    }
}

#[test]
fn a_member_can_grow_and_shrink_again_and_the_others_stay() {
    for (file, _) in free_standing() {
        for (at, (index, old)) in code(&file).unwrap().into_iter().enumerate() {
            let mut expected = bytes_of(&file);
            expected[at] = grown(&old, 5000);
            let larger = replace(&file, index, &expected[at]).unwrap();
            assert_eq!(bytes_of(&larger), expected);
            assert_eq!(bytes_of(&replace(&larger, index, &old).unwrap()), bytes_of(&file));
        }
    }
}

#[test]
fn a_bundle_keeps_its_alignment_when_it_grows() {
    let new = grown(SAXPY, 1000);
    let entries = [("host-x86_64", &b""[..]), ("hip-gfx1100", &new), ("hip-gfx900", FILL)];
    for alignment in [1, 4096] {
        assert_eq!(
            replace(&plain_bundle(alignment), 0, &new).unwrap(),
            bundle(&entries, alignment)
        );
    }
}

#[test]
fn members_are_found_and_named_through_archives_and_host_objects() {
    let hip = host(Elf, &[(".rodata", SAXPY), (".hip_fatbin", &[ZSTD_BUNDLE, &[0; 9]].concat())]);
    let bundled = host(
        Elf,
        &[
            ("__CLANG_OFFLOAD_BUNDLE__host-x86_64", b"\0"),
            ("__CLANG_OFFLOAD_BUNDLE__hip-gfx942", b"BC\xc0\xde"),
            (".llvm.offloading", OFFLOAD),
        ],
    );
    let cuda = host(Coff, &[(".nv_fatb", LZ4_FATBIN)]);
    let plain = host(Elf, &[(".text", b"code")]);
    let members = [
        ("a.o", &hip[..]),
        ("notes", b"odd"),
        ("b.o", &bundled),
        ("c.obj", &cuda),
        ("d.o", &plain),
    ];
    assert_eq!(
        listed(&archive(&members)).unwrap(),
        [
            "a.o, hipv4-amdgcn-amd-amdhsa--gfx1100: gfx1100",
            "a.o, hipv4-amdgcn-amd-amdhsa--gfx900: gfx900",
            "b.o, hip-gfx942: bitcode",
            "b.o, gfx1100: gfx1100",
            "b.o, sm_86: PTX",
            "c.obj: sm_86",
            "c.obj: PTX",
        ]
    );
}

#[test]
fn in_a_host_file_a_container_takes_its_padding_and_nothing_moves() {
    let first = [&plain_bundle(1)[..], &[0; 100]].concat();
    let file = host(Elf, &[(".hip_fatbin", &[&first, ZSTD_BUNDLE].concat())]);
    let second = |file: &[u8]| file.windows(ZSTD_BUNDLE.len()).position(|it| it == ZSTD_BUNDLE);

    let new = replace(&file, 0, &grown(SAXPY, 96)).unwrap();
    assert_eq!(bytes_of(&new), [&grown(SAXPY, 96), FILL, SAXPY, FILL]);
    assert_eq!((new.len(), second(&new)), (file.len(), second(&file)));
    for index in [0, 2] {
        assert_fails(
            replace(&file, index, &grown(SAXPY, 400)),
            ErrorKind::Refused,
            "`gpuisa extract`",
        );
    }
    let library = archive(&[("saxpy.o", SAXPY)]);
    assert_fails(replace(&library, 0, &grown(SAXPY, 2)), ErrorKind::Refused, "`ar r`");
}

#[test]
fn only_code_for_the_same_chip_takes_the_place_of_a_member() {
    assert_fails(
        replace(ZSTD_BUNDLE, 0, FILL),
        ErrorKind::Refused,
        "gfx900 cannot take the place of gfx1100",
    );
    assert_fails(replace(LZ4_FATBIN, 1, RATIO), ErrorKind::Refused, "of PTX");
    assert_fails(replace(ZSTD_BUNDLE, 2, FILL), ErrorKind::NotFound, "no member 2");
}

#[test]
fn a_target_chooses_its_own_code_before_that_of_its_variants() {
    const SM_NUMBER: usize = 16 + 28;
    const SPECIFIC: usize = 16 + 42;
    let for_chip = |number: u8, suffix: u8| {
        let mut file = LZ4_FATBIN.to_vec();
        (file[SM_NUMBER], file[SPECIFIC]) = (number, suffix);
        file
    };
    let (plain, specific, old) = (for_chip(90, 0), for_chip(90, 0x10), for_chip(70, 0));
    let passed_over =
        |file: &[u8], target| Choice::new(file, target).map(|it| it.passed_over().unwrap());
    let all = [&plain[..], &specific, &old].concat();
    assert_eq!(passed_over(&all, None).unwrap(), "3 × PTX, sm_70 (unknown to gpuisa)");
    assert!(passed_over(&all, Some(Target::SM_90)).unwrap().ends_with(", sm_90a"));
    assert_eq!(passed_over(&specific, Some(Target::SM_90)).unwrap(), "PTX");
    assert_fails(passed_over(&plain, Some(Target::SM_90A)), ErrorKind::NotFound, "only PTX, sm_90");
    assert_eq!(Choice::with_other_chips(&all, None).unwrap().count(), 3);
}

#[test]
fn an_amd_chip_that_gpuisa_lacks_is_named_by_its_metadata() {
    let mut unknown = SAXPY.to_vec();
    let name = unknown.windows(9).position(|it| it == b"--gfx1100").unwrap();
    (unknown[48], unknown[name + 6]) = (0xfe, b'9');
    assert_eq!(listed(&unknown).unwrap(), [": gfx1900 (unknown to gpuisa)"]);
}

#[test]
fn a_fat_binary_is_not_unpacked_until_its_bytes_are_asked_for() {
    let mut file = LZ4_FATBIN.to_vec();
    file[80..400].fill(0xff);
    assert_eq!(listed(&file).unwrap(), [": sm_86", ": PTX"]);
    assert_fails(code(&file), ErrorKind::Damaged, "does not unpack");
}

#[test]
fn what_is_plainly_no_code_is_never_read_as_raw_code() {
    let read = |file| Module::read(file, Options::of(Target::GFX1100));
    let ptx = include_bytes!("../../../examples/kernels/ratio.ptx");
    for (file, what) in [
        (&b"\x1f\x8b\x08\0"[..], "gzip"),
        (b"PK\x03\x04", "zip"),
        (b"BC\xc0\xde", "bitcode"),
        (ptx, "PTX"),
    ] {
        assert!(!is_container(file));
        assert_fails(read(file), ErrorKind::Unsupported, what);
        assert_fails(listed(file), ErrorKind::Unsupported, what);
    }
    assert_fails(read(LZ4_FATBIN), ErrorKind::Unsupported, "container");
    assert_fails(listed(&host(Elf, &[(".text", b"code")])), ErrorKind::Unsupported, "no GPU code");
    // As COFF for x86-64 starts.
    assert!(read(b"\x64\x86\x00\x00\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0").is_ok());
}

#[test]
fn sizes_that_lie_and_nesting_without_end_are_refused() {
    let stating =
        |size: u64| [&ZSTD_BUNDLE[..16], &size.to_le_bytes(), &ZSTD_BUNDLE[24..]].concat();
    assert_fails(listed(&stating(1 << 40)), ErrorKind::TooLarge, "limit");
    assert_fails(listed(&stating(200 << 20)), ErrorKind::Damaged, "does not unpack to");
    assert_fails(listed(&stating(100)), ErrorKind::Damaged, "does not unpack to");

    let deep = (0..20).fold(SAXPY.to_vec(), |inner, _| bundle(&[("hip", &inner)], 1));
    assert_fails(listed(&deep), ErrorKind::TooLarge, "nest too deeply");
    assert_fails(
        listed(&bundle(&vec![("", &b""[..]); 300_000], 1)),
        ErrorKind::TooLarge,
        "entries",
    );
    let mut shared = bundle(&[("a", SAXPY), ("b", SAXPY)], 1);
    const FIRST_SIZE: usize = 40;
    shared[FIRST_SIZE] += 1;
    assert_fails(listed(&shared), ErrorKind::Damaged, "overlap");
}

#[test]
fn damage_gives_an_error_or_members_but_no_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut files = Vec::from_iter(free_standing().into_iter().map(|(file, _)| file));
    files.extend([
        archive(&[("a.o", &host(Elf, &[(".nv_fatbin", GROUP_FATBIN)]))]),
        GROUP_FATBIN.into(),
    ]);
    let mut failures = 0;
    for file in files.iter().cycle().take(3000) {
        let mut file = file.clone();
        let reach = [64, 700, file.len()][random.usize(..3)];
        let (at, byte) = (random.usize(..reach), [0, 0xff, random.u8(..)][random.usize(..3)]);
        file.iter_mut().skip(at).take(1 << random.usize(..4)).for_each(|it| *it = byte);
        match code(&file).map(|all| all.into_iter().next()) {
            Ok(Some((index, bytes))) if random.u8(..) < 16 => {
                drop(replace(&file, index, &grown(&bytes, 9)))
            }
            outcome => failures += usize::from(outcome.is_err()),
        }
    }
    assert!(failures > 1000, "{failures}");
}
