//! Containers for the tests: some that the vendors' tools made, and some put together here.

use std::io::Read;

use gpuisa_program::Error;
use gpuisa_program::object::{Content, visit};
use object::{Architecture, BinaryFormat, Endianness, SectionKind};

pub const SAXPY: &[u8] = include_bytes!("../../../examples/kernels/saxpy.hsaco");
pub const RATIO: &[u8] = include_bytes!("../../../examples/kernels/ratio.cubin");
pub const FILL: &[u8] = include_bytes!("../files/amd/version-3.hsaco");
/// [`SAXPY`] and [`FILL`].
pub const ZSTD_BUNDLE: &[u8] = include_bytes!("../files/containers/zstd.hipfb");
/// [`SAXPY`] and PTX.
pub const OFFLOAD: &[u8] = include_bytes!("../files/containers/two.offload");
/// [`RATIO`] and PTX.
pub const LZ4_FATBIN: &[u8] = include_bytes!("../files/containers/lz4.fatbin");
/// PTX, and [`RATIO`] twice in one zstd stream.
pub const GROUP_FATBIN: &[u8] = include_bytes!("../files/containers/group.fatbin");

pub fn bundle(entries: &[(&str, &[u8])], alignment: usize) -> Vec<u8> {
    let word = |number: usize| (number as u64).to_le_bytes();
    let mut header = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &word(entries.len())].concat();
    let length = header.len() + entries.iter().map(|(id, _)| 24 + id.len()).sum::<usize>();
    let mut file = vec![0; length];
    for (id, bytes) in entries {
        file.resize(file.len().next_multiple_of(alignment), 0);
        header.extend([file.len(), bytes.len(), id.len()].into_iter().flat_map(word));
        header.extend(id.bytes());
        file.extend(*bytes);
    }
    file[..length].copy_from_slice(&header);
    file
}

pub fn plain_bundle(alignment: usize) -> Vec<u8> {
    bundle(&[("host-x86_64", b""), ("hip-gfx1100", SAXPY), ("hip-gfx900", FILL)], alignment)
}

/// With a header of the first version, which does not state its own length.
pub fn first_version(bundle: &[u8], is_zlib: bool) -> Vec<u8> {
    let method = [u8::from(!is_zlib), 0];
    let mut file =
        [&b"CCOB\x01\0"[..], &method, &(bundle.len() as u32).to_le_bytes(), &[0; 8]].concat();
    match is_zlib {
        true => {
            drop(flate2::read::ZlibEncoder::new(bundle, Default::default()).read_to_end(&mut file))
        }
        false => file.extend(zstd::encode_all(bundle, 1).unwrap()),
    }
    file
}

pub fn host(format: BinaryFormat, sections: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = object::write::Object::new(format, Architecture::X86_64, Endianness::Little);
    for &(name, bytes) in sections {
        let section = file.add_section(Vec::new(), name.into(), SectionKind::ReadOnlyData);
        file.append_section_data(section, bytes, 8);
        file.section_symbol(section);
    }
    file.write().unwrap()
}

pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = b"!<arch>\n".to_vec();
    for (name, bytes) in members {
        file.extend(format!("{:<48}{:<10}`\n", format!("{name}/"), bytes.len()).bytes());
        file.extend(*bytes);
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    file
}

/// With so many more bytes, which do not compress.
pub fn grown(code_object: &[u8], more: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(0);
    code_object.iter().copied().chain((0..more).map(|_| random.u8(1..))).collect()
}

/// The index and the bytes of each member that is code.
pub fn code(file: &[u8]) -> Result<Vec<(usize, Vec<u8>)>, Error> {
    let mut all = Vec::new();
    visit(file, |member| {
        let bytes = member.bytes()?.to_vec();
        all.extend(matches!(member.content, Content::Code(_)).then_some((member.index, bytes)));
        Ok::<_, Error>(())
    })?;
    Ok(all)
}

/// Each kind of container that can grow, with the code in it.
pub fn free_standing() -> Vec<(Vec<u8>, Vec<&'static [u8]>)> {
    let both = || vec![SAXPY, FILL];
    let (zlib, zstd) =
        (first_version(&plain_bundle(1), true), first_version(&plain_bundle(1), false));
    vec![
        (SAXPY.into(), vec![SAXPY]),
        (plain_bundle(1), both()),
        (plain_bundle(4096), both()),
        (ZSTD_BUNDLE.into(), both()),
        ([&zlib[..], &zstd, &zlib].concat(), both().repeat(3)),
        (OFFLOAD.into(), vec![SAXPY]),
        ([LZ4_FATBIN, GROUP_FATBIN].concat(), vec![RATIO; 3]),
    ]
}
