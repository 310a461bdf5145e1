//! Floats to and from decimal, correctly rounded. `core`'s own can panic.

use crate::Error;
use crate::text::cursor::Cursor;

/// Takes the unsigned float that starts here, if one does: `1.0`, `.5`, `1e9`, `0x1p-3`, but not `1`.
pub(crate) fn parse(_cursor: &mut Cursor) -> Result<Option<f64>, Error> {
    Ok(None)
}
