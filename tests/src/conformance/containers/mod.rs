//! The vendors' tools find the same code objects in a container, before and after one is replaced.

mod libraries;
mod members;
mod vendors;

pub use vendors::rocsparse;

use std::fs;

use anyhow::Result;
use gpuisa_probe::tools::{self, cuda, llvm, llvm_from};
use gpuisa_program::object;

use crate::Options;
use crate::tally::Tally;
use members::{altered, digest, ours};
use vendors::*;

type Unpack = fn(&[u8]) -> Result<Vec<Bytes>>;
type Pack = fn([&[u8]; 2]) -> Result<Bytes>;

const LINUX: &str = "x86_64-linux-gnu";

const FOR_AMD: [(&str, Pack, Unpack); 5] = [
    ("bundle", |all| bundle(all, "--bundle-align=1", "3"), unbundle),
    ("aligned bundle", |all| bundle(all, "--bundle-align=4096", "3"), unbundle),
    ("compressed bundle, version 2", |all| bundle(all, "--compress", "2"), unbundle),
    ("compressed bundle, version 3", |all| bundle(all, "--compress", "3"), unbundle),
    ("offload binary", offload_binary, offloaded),
];
const FOR_NVIDIA: [(&str, Pack, Unpack); 5] = [
    ("fat binary", |all| fat_binary(all, "--compress=false"), cuobjdump),
    ("LZ4 fat binary", |all| fat_binary(all, "--compress-all --compress-mode=speed"), cuobjdump),
    ("zstd fat binary", |all| fat_binary(all, "--compress-all --compress-mode=size"), cuobjdump),
    ("fat binary with a group", |all| fat_binary(all, "--compress-all --concat"), cuobjdump),
    // Two of these in one file would make cuobjdump overwrite what it has extracted.
    (
        "fat binary with a named group",
        |all| fat_binary(all, "--compress-all --concat --ident=ratio.cu"),
        cuobjdump,
    ),
];

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let (amd, nvidia) = (code_objects()?, cubins()?);
    let mut alone = Tally::new("containers: read, and written with a larger and a smaller member");
    for (kinds, members) in [(&FOR_AMD[..], &amd), (&FOR_NVIDIA, &nvidia)] {
        kinds.iter().try_for_each(|kind| replace_each(&mut alone, kind, members))?;
    }
    let mut tallies = vec![alone, in_hosts(&amd, &nvidia)?];
    if !options.quick {
        tallies.extend(libraries::check()?);
    }
    Ok(tallies)
}

fn code_objects() -> Result<[Bytes; 2]> {
    let source = fs::read(tools::workspace().join("tests/kernels/empty.ll"))?;
    let mut llc = llvm("llc")?;
    llc.args([
        "-mtriple=amdgcn-amd-amdhsa",
        "-filetype=obj",
        "0",
        "-o",
        "out",
        "-mcpu",
        AMD_CHIPS[1],
    ]);
    Ok([
        fs::read(tools::workspace().join("examples/kernels/saxpy.hsaco"))?,
        out(&mut llc, &[&source])?,
    ])
}

fn cubins() -> Result<[Bytes; 2]> {
    let source = fs::read(tools::workspace().join("examples/kernels/ratio.ptx"))?;
    let [first, second] = SM_NUMBERS.map(|number| {
        out(
            cuda("nvcc", "ptxas")?.args(["0", "-o", "out", &format!("-arch=sm_{number}")]),
            &[&source],
        )
    });
    Ok([first?, second?])
}

/// With its section headers further on, behind bytes that do not compress.
fn larger(elf: &[u8]) -> Result<Bytes> {
    const SECTION_HEADERS: std::ops::Range<usize> = 40..48;
    let old = u64::from_le_bytes(elf[SECTION_HEADERS].try_into()?) as usize;
    let (mut new, mut random) = (elf.to_vec(), fastrand::Rng::with_seed(0));
    new.resize_with((elf.len() + 5000).next_multiple_of(8), || random.u8(..));
    let moved = (new.len() as u64).to_le_bytes();
    new[SECTION_HEADERS].copy_from_slice(&moved);
    new.extend(&elf[old..][..usize::from(elf[60]) * 64]);
    Ok(new)
}

fn replace_each(
    tally: &mut Tally,
    (name, pack, unpack): &(&str, Pack, Unpack),
    members: &[Bytes; 2],
) -> Result<()> {
    let file = pack([&members[0], &members[1]])?;
    tally.compare(name, ours(&file), &digest(&unpack(&file)?));
    for index in 0..members.len() {
        let mut grown = members.clone();
        grown[index] = larger(&members[index])?;
        let packed_large = pack([&grown[0], &grown[1]])?;
        for (old, wanted) in [(&file, &grown), (&packed_large, members)] {
            let new = object::replace(old, index, &wanted[index])?;
            let case = format!("{name}, with {} bytes in member {index}", wanted[index].len());
            tally.compare(&case, unpack(&new).map(|all| digest(&all)), &digest(wanted));
            tally.compare(&case, ours(&new), &digest(wanted));
        }
    }
    Ok(())
}

/// Each has a container twice, of which the first changes and the second must stay.
fn in_hosts(amd: &[Bytes; 2], nvidia: &[Bytes; 2]) -> Result<Tally> {
    let mut tally = Tally::new("containers: read and written inside host files");
    let hip = |unpack: Unpack| (".hip_fatbin", 4096, amd, unpack);
    let cuda = (".nv_fatbin", 8, nvidia, cuobjdump as Unpack);
    let kinds = [(&FOR_AMD[1], hip(objdump)), (&FOR_AMD[3], hip(unbundle_section))];
    for ((name, pack, _), (section, alignment, members, unpack)) in
        kinds.into_iter().chain(FOR_NVIDIA[..4].iter().map(|kind| (kind, cuda)))
    {
        let container = pack([&members[0], &members[1]])?;
        let object = host_object(LINUX, &format!("{section},\"a\""), alignment, &container)?;
        let library =
            out(llvm_from("lld-22", "ld.lld")?.args(["-shared", "0", "-o", "out"]), &[&object])?;
        let archive = out(llvm("llvm-ar")?.args(["rc", "out", "0"]), &[&object])?;
        let coff = host_object(
            "x86_64-windows-msvc",
            &format!("{section},\"dr\""),
            alignment,
            &container,
        )?;
        let dll = out(
            llvm_from("lld-22", "lld-link")?.args(["/dll", "/noentry", "/out:out.dll", "0"]),
            &[&coff],
        )?;

        let all = [&members[..], members].concat();
        let changed = [&[altered(&members[0])], &all[1..]].concat();
        // The vendors' tools for Linux read only ELF.
        let hosts = [
            ("object", object),
            ("library", library),
            ("archive", archive),
            ("COFF", coff),
            ("PE", dll),
        ];
        for (host, file) in hosts {
            let case = format!("{name} in a host's {host}");
            tally.compare(&case, ours(&file), &digest(&all));
            let new = object::replace(&file, 0, &changed[0]).map_err(anyhow::Error::from);
            let read = match file.starts_with(b"\x7fELF") {
                true => new.and_then(|new| Ok(digest(&unpack(&new)?))),
                false => new.and_then(|new| ours(&new)),
            };
            tally.compare(format_args!("{case}, changed"), read, &digest(&changed));
        }
    }
    Ok(tally)
}
