//! A module together with the bytes that it borrows, which its functions and iterators share.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use gpuisa_program::model::Module;
use gpuisa_program::object::Options;

use crate::fault::Result;

/// Tells one module or assembler from all others, whose places and labels would be wrong in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity(u64);

impl Identity {
    pub fn unique() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

self_cell::self_cell! {
    struct Read {
        owner: Vec<u8>,
        #[covariant]
        dependent: Module,
    }
}

pub struct Store {
    read: Read,
    pub options: Options,
    pub identity: Identity,
}

impl PartialEq for Store {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Store {}

impl Hash for Store {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

impl Store {
    pub fn read(bytes: Vec<u8>, options: Options) -> Result<Self> {
        let read = Read::try_new(bytes, |bytes| Module::read(bytes, options))?;
        Ok(Self { read, options, identity: Identity::unique() })
    }

    /// Takes `code` for instructions, whatever it starts with.
    pub fn raw(code: Vec<u8>, target: gpuisa::Target) -> Self {
        let read = Read::new(code, |code| Module::raw(code, target));
        Self { read, options: Options::of(target), identity: Identity::unique() }
    }

    pub fn module(&self) -> &Module<'_> {
        self.read.borrow_dependent()
    }
}
