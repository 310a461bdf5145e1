//! The AMD spec.

use crate::{Shared, source::Result};

pub(crate) fn compile(_: &Shared, _: &[&str]) -> Result<String> {
    Ok("/// gfx8\npub static GFX8: Isa = Isa {};\n/// gfx11\npub static GFX11: Isa = Isa {};"
        .into())
}
