//! Compression, as containers use it.

use std::io::{self, Read};

use lz4::block::CompressionMode;
use zstd::zstd_safe::CParameter;

use crate::Result;
use crate::error::{ensure, error};

/// One entry unpacks to less than this.
const LARGEST_ENTRY: u64 = 2 << 30;
/// No byte of an LZ4 block stands for more than so many.
const LZ4_RATIO: usize = 255;
const LZ4_TIGHTEST: CompressionMode = CompressionMode::HIGHCOMPRESSION(12);
/// From quick to tight.
const ZSTD_LEVELS: [i32; 4] = [3, 12, 19, 22];
/// As clang's, so that the code for one chip is packed against that for the others.
const ZSTD_WINDOW_LOG: u32 = 27;

#[derive(Clone, Copy)]
pub enum Method {
    Lz4,
    Zlib,
    Zstd,
}

#[derive(Clone, Copy)]
pub struct Packed {
    pub method: Method,
    /// What the container says that it unpacks to.
    pub size: usize,
}

impl Packed {
    /// Memory grows with the data, and not with the stated size.
    pub fn unpack(self, stored: &[u8]) -> Result<Vec<u8>> {
        self.read(stored).map(|(bytes, _)| bytes)
    }

    /// Where the stream ends that `stored` starts with.
    pub fn stream_length(self, stored: &[u8]) -> Result<usize> {
        match self.method {
            Method::Zstd => zstd::zstd_safe::find_frame_compressed_size(stored)
                .map_err(|_| error!(Damaged, "it does not unpack")),
            _ => self.read(stored).map(|(_, length)| length),
        }
    }

    fn read(self, stored: &[u8]) -> Result<(Vec<u8>, usize)> {
        let (size, mut rest, mut bytes) = (self.size, stored, Vec::new());
        let limit = LARGEST_ENTRY >> 30;
        ensure!(
            (size as u64) < LARGEST_ENTRY,
            TooLarge,
            "it would unpack to {size} bytes, and the limit is {limit} GiB"
        );
        let mut read = |from: &mut dyn Read| from.take(size as u64 + 1).read_to_end(&mut bytes);
        let outcome = match self.method {
            Method::Zlib => read(&mut flate2::bufread::ZlibDecoder::new(&mut rest)),
            Method::Zstd => zstd::Decoder::with_buffer(&mut rest)
                .and_then(|decoder| read(&mut decoder.single_frame())),
            Method::Lz4 => {
                bytes = vec![0; size.min(stored.len().saturating_mul(LZ4_RATIO))];
                let block = std::mem::take(&mut rest);
                lz4::block::decompress_to_buffer(block, Some(bytes.len() as i32), &mut bytes)
            }
        };
        let length = outcome.map_err(|why| error!(Damaged, "it does not unpack: {why}"))?;
        ensure!(length == size, Damaged, "it does not unpack to the {size} bytes that it states");
        Ok((bytes, stored.len() - rest.len()))
    }
}

impl Method {
    /// Takes longer if that is the way to get down to `aim` bytes.
    pub fn pack(self, bytes: &[u8], aim: usize) -> Result<Vec<u8>> {
        let mut packed = Vec::new();
        let outcome = match self {
            Self::Lz4 => lz4::block::compress(bytes, Some(LZ4_TIGHTEST), false),
            Self::Zlib => flate2::bufread::ZlibEncoder::new(bytes, flate2::Compression::best())
                .read_to_end(&mut packed)
                .map(|_| packed),
            Self::Zstd => zstd_within(bytes, aim),
        };
        outcome.map_err(|why| error!(TooLarge, "it cannot be packed: {why}"))
    }
}

fn zstd_within(bytes: &[u8], aim: usize) -> io::Result<Vec<u8>> {
    let mut packed = Vec::new();
    for level in ZSTD_LEVELS {
        let mut compressor = zstd::bulk::Compressor::new(level)?;
        compressor.set_parameter(CParameter::WindowLog(ZSTD_WINDOW_LOG))?;
        compressor.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
        packed = compressor.compress(bytes)?;
        if packed.len() <= aim {
            break;
        }
    }
    Ok(packed)
}
