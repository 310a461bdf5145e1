//! The SASS spec.

use crate::{Shared, source::Result};

pub(crate) fn compile(_: &Shared, _: &[&str]) -> Result<String> {
    Ok("/// gfx8\npub static SM_86: Isa = Isa {};\n/// gfx11\npub static SM_90: Isa = Isa {};"
        .into())
}
