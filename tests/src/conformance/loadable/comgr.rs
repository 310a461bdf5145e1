//! AMD's Code Object Manager, through which its runtimes read a file.

use std::ffi::c_void;

use anyhow::{Result, ensure};
use gpuisa_probe::tools;
use libloading::Library;

const EXECUTABLE: u64 = 8;
const MAP: u64 = 2;
const LIST: u64 = 3;
// What can be asked of a symbol:
const NAME_LENGTH: u64 = 0;
const NAME: u64 = 1;
const TYPE: u64 = 2;
const SIZE: u64 = 3;

pub struct Comgr(Library);

impl Comgr {
    pub fn load() -> Result<Self> {
        let path = format!("/usr/lib/{}-linux-gnu/libamd_comgr.so.2", std::env::consts::ARCH);
        // SAFETY: loading runs only its own static initialisers.
        Ok(Self(unsafe { Library::new(tools::debian_file("libamd-comgr2", path)?)? }))
    }

    /// A line for each value of the metadata, and for each symbol.
    pub fn read(&self, file: &[u8]) -> Result<Vec<String>> {
        let (data, mut lines) = (self.ask("create_data", &[EXECUTABLE])?, Vec::new());
        self.call("set_data", &[data, file.len() as u64, file.as_ptr() as u64])?;
        self.walk(self.ask("get_data_metadata", &[data])?, "", &mut lines)?;

        // A symbol lasts only as long as the call that gives it.
        extern "C" fn visit(symbol: u64, (comgr, lines): &mut (&Comgr, &mut Vec<String>)) -> u32 {
            comgr.symbol(symbol).map(|line| lines.push(line)).is_err().into()
        }
        let mut state = (self, &mut lines);
        self.call(
            "iterate_symbols",
            &[data, visit as *const c_void as u64, &raw mut state as u64],
        )?;
        self.call("release_data", &[data])?;
        Ok(lines)
    }

    fn walk(&self, node: u64, path: &str, lines: &mut Vec<String>) -> Result<()> {
        extern "C" fn visit(
            key: u64,
            value: u64,
            (comgr, path, lines): &mut (&Comgr, &str, &mut Vec<String>),
        ) -> u32 {
            comgr
                .text(key)
                .and_then(|key| comgr.walk(value, &format!("{path}/{key}"), lines))
                .is_err()
                .into()
        }
        match self.ask("get_metadata_kind", &[node])? {
            MAP => {
                let mut state = (self, path, lines);
                self.call(
                    "iterate_map_metadata",
                    &[node, visit as *const c_void as u64, &raw mut state as u64],
                )
            }
            LIST => (0..self.ask("get_metadata_list_size", &[node])?).try_for_each(|index| {
                self.walk(
                    self.ask("index_list_metadata", &[node, index])?,
                    &format!("{path}/{index}"),
                    lines,
                )
            }),
            0 => Ok(()),
            _ => self.text(node).map(|text| lines.push(format!("{path} = {text}"))),
        }
    }

    fn text(&self, node: u64) -> Result<String> {
        let mut size = 0usize;
        self.call("get_metadata_string", &[node, &raw mut size as u64, 0])?;
        let mut text = vec![0u8; size];
        self.call("get_metadata_string", &[node, &raw mut size as u64, text.as_mut_ptr() as u64])?;
        Ok(String::from_utf8(text)?.trim_end_matches('\0').into())
    }

    fn symbol(&self, symbol: u64) -> Result<String> {
        let info = |what| self.ask("symbol_get_info", &[symbol, what]);
        let mut name = vec![0u8; info(NAME_LENGTH)? as usize + 1];
        self.call("symbol_get_info", &[symbol, NAME, name.as_mut_ptr() as u64])?;
        let name = String::from_utf8(name)?;
        Ok(format!("{}: type {}, {} bytes", name.trim_end_matches('\0'), info(TYPE)?, info(SIZE)?))
    }

    /// The number that a function stores through one more argument.
    fn ask(&self, name: &str, arguments: &[u64]) -> Result<u64> {
        let mut answer = 0u64;
        self.call(name, &[arguments, &[&raw mut answer as u64]].concat())?;
        Ok(answer)
    }

    fn call(&self, name: &str, arguments: &[u64]) -> Result<()> {
        let [first, second, third] =
            [0, 1, 2].map(|index| arguments.get(index).copied().unwrap_or(0));
        // SAFETY: each function takes up to three handles, numbers and pointers, which all go in registers.
        let status = unsafe {
            let function = self.0.get::<unsafe extern "C" fn(u64, u64, u64) -> u32>(
                format!("amd_comgr_{name}").as_bytes(),
            )?;
            function(first, second, third)
        };
        ensure!(status == 0, "amd_comgr_{name} gives the status {status}");
        Ok(())
    }
}
