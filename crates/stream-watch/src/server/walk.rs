//! Reads entries in pages so small that no command holds the server up.

use entry_id::EntryId;
use lesson_io::Name;
use lesson_server::{Cluster, ServerError};
use redis::Cmd;

use super::command;
use super::replies::Entry;

/// The [weight](Entry::weight) of a page, which a server sends in well under a millisecond.
const PAGE_WEIGHT: usize = 256 * 1024;

const MOST_ENTRIES_IN_A_PAGE: usize = 1_000;

/// How many entries of this weight make a page.
pub fn entries_in_a_page(entry_weight: usize) -> usize {
    (PAGE_WEIGHT / entry_weight.max(1)).clamp(1, MOST_ENTRIES_IN_A_PAGE)
}

/// Asks for the first entries that come after one id, up to and including another.
pub fn range(key: &Name, after: EntryId, through: EntryId, count: usize) -> Cmd {
    let mut command = command(key, &["XRANGE"]);
    command.arg(format!("({after}")).arg(through.to_string());
    command.arg("COUNT").arg(count);
    command
}

/// Calls `visit` with each entry after one id, up to and including another.
pub fn walk(
    server: &mut Cluster,
    key: &Name,
    mut after: EntryId,
    through: EntryId,
    mut visit: impl FnMut(&Entry),
) -> Result<(), ServerError> {
    // Nothing is known of the entries' sizes yet, so pages start small and grow.
    let mut page_size = 4;
    while after < through {
        let command = range(key, after, through, page_size);
        let page: Vec<Entry> = server.query(key.as_bytes(), &command)?;
        let mut heaviest = 0;
        for entry in &page {
            visit(entry);
            after = entry.id;
            heaviest = heaviest.max(entry.weight());
        }
        if page.len() < page_size {
            break;
        }
        page_size = entries_in_a_page(heaviest).min(page_size * 4);
    }
    Ok(())
}
