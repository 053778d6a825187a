//! The one way in which the course's programs open a user's text file, and read a table.

mod error;
mod row;
mod table;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::memory;
pub use error::FileError;
pub use row::Row;
pub use table::TableReader;

/// Opens a file, and reads it [as UTF-8](as_utf8).
///
/// # Errors
///
/// If the file cannot be opened, or is larger than `max_bytes`. The size of a pipe is not known in
/// advance, so a pipe fails only when that many bytes have been read.
pub fn open_text(path: &Path, max_bytes: u64) -> Result<impl Read + use<>, FileError> {
    let unreadable = |error| FileError::unreadable(path, error);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    check_size(size, max_bytes).map_err(unreadable)?;
    Ok(as_utf8(LimitedFile {
        file,
        max_bytes,
        bytes_read: 0,
    }))
}

/// Removes a byte-order mark. If the mark says that the text is UTF-16, as Excel and PowerShell
/// save it, the text is converted to UTF-8. All other bytes pass through unchanged.
///
/// ```
/// let text = lesson_io::input::as_utf8(&b"\xff\xfe4\x002\x00"[..]);
/// assert_eq!(std::io::read_to_string(text).unwrap(), "42");
/// ```
pub fn as_utf8<R: Read>(bytes: R) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// Reads all of a file that [`open_text`] opens.
///
/// # Errors
///
/// As for [`open_text`], or if the file is not Unicode text.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    open_text(path, max_bytes)?
        .read_to_end(&mut bytes)
        .map_err(|error| FileError::unreadable(path, error))?;
    String::from_utf8(bytes).map_err(|error| {
        // A lossy conversion puts `�` in place of the invalid bytes, which lets us find their line.
        let text = String::from_utf8_lossy(error.as_bytes());
        let bad_line = text.lines().position(|line| line.contains('�'));
        let line_number = bad_line.map(|index| index as u64 + 1);
        FileError::new(path, line_number, "cannot read the character �")
    })
}

/// A file that gives an error once too much has been read. We cannot use `Read::take`, because it
/// stops quietly at its limit, and the caller would mistake half a file for the whole file.
struct LimitedFile {
    file: File,
    max_bytes: u64,
    bytes_read: u64,
}

impl Read for LimitedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.bytes_read += length as u64;
        check_size(self.bytes_read, self.max_bytes)?;
        Ok(length)
    }
}

fn check_size(bytes: u64, max_bytes: u64) -> io::Result<()> {
    if bytes <= max_bytes {
        return Ok(());
    }
    let limit = memory(max_bytes.into());
    Err(io::Error::other(format!(
        "it is larger than the limit of {limit}"
    )))
}
