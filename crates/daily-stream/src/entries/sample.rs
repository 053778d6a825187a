//! Example entries from the user, which are repeated to fill the stream.

use std::sync::Arc;

use entry_id::Field;
#[cfg(feature = "files")]
use lesson_io::input::FileError;

/// Some entries that a stream repeats in turn. A clone shares them.
///
/// ```
/// use daily_stream::Sample;
/// use entry_id::Field;
///
/// assert!(Sample::new(vec![vec![Field::new("type", "loan")]]).is_some());
/// assert_eq!(Sample::new(Vec::new()), None);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sample(Arc<[Vec<Field>]>);

impl Sample {
    /// A sample of these entries. It is `None` if there are no entries, or if one has no fields.
    pub fn new(entries: Vec<Vec<Field>>) -> Option<Self> {
        if entries.is_empty() || entries.iter().any(Vec::is_empty) {
            return None;
        }
        Some(Self(entries.into()))
    }

    /// Reads a file with a JSON object of fields on each line.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, holds no entry, or holds anything else.
    #[cfg(feature = "files")]
    pub fn read(path: &std::path::Path) -> Result<Self, FileError> {
        let entries = scenario_files::read_entries(path)?;
        Self::new(entries).ok_or_else(|| FileError::new(path, None, "it holds no entry"))
    }

    /// The fields of each entry.
    pub fn entries(&self) -> &[Vec<Field>] {
        &self.0
    }

    /// The fields of the stream's entry number `entry`. After its last entry, the sample starts again.
    #[expect(clippy::cast_possible_truncation, reason = "the remainder is an index")]
    pub(crate) fn fields(&self, entry: u64) -> &[Field] {
        let index = entry % self.0.len() as u64;
        &self.0[index as usize]
    }
}
